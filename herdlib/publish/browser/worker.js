// Python, away from the page, so that Stop can end an endless loop.

import { loadPyodide } from "./pyodide.mjs";

async function start(numpy) {
  const python = await loadPyodide({ indexURL: new URL(".", location).href, stdin: () => null });
  await python.loadPackage(new URL(numpy, location).href);
  python.FS.mkdir("herdlib");
  for (const file of ["exercises.py", "running.py"]) {
    // As text, since some servers would execute a .py file, or refuse it.
    const reply = await fetch(`${file}.txt`);
    if (!reply.ok) throw new Error(`${file}.txt is missing`);
    python.FS.writeFile(`herdlib/${file}`, await reply.text());
  }
  return python.pyimport("herdlib.running").run;
}

const fail = (error) => postMessage({ broken: String(error.message).trim().split("\n").at(-1) });
// If its WebAssembly does not arrive, Pyodide only warns, and waits for ever.
console.warn = (what) => what instanceof Error && fail(what);

let started;
onmessage = async ({ data }) => {
  try {
    const run = await (started ??= start(data.numpy));
    postMessage({ running: true });
    const { right, text } = run(data.page, (output) => postMessage({ output }));
    postMessage({ right, text });
  } catch (error) {
    fail(error);
  }
};
