// Turns each exercise's text into an editor. Python is fetched at the first Run, and not before.

const INDENT = "    ";
const CONTROLS = `
  <div class="herd-editor"><pre aria-hidden="true"></pre><textarea wrap="off" spellcheck="false"
    autocapitalize="off" autocomplete="off" autocorrect="off"></textarea></div>
  <p class="herd-buttons"><button type="button">Run</button>
    <button type="button" aria-disabled="true">Stop</button>
    <button type="button">Start again</button>
    <small>NumPy is there, as np. Ctrl+Enter runs.</small></p>
  <pre class="herd-printed" role="region" aria-label="Output" tabindex="0"></pre>
  <p class="herd-result" role="status"></p>`;

const editors = [];
let worker, busy;

/** A browser may refuse storage. The editor then works, and forgets. */
function stored(act) {
  try {
    return act(localStorage);
  } catch {
    return null;
  }
}

function finish(text, tone = "") {
  busy.say(text, tone);
  busy.stop.setAttribute("aria-disabled", "true");
  busy = null;
}

function stop(text = "Stopped.") {
  worker.onmessage = worker.onerror = null;
  worker.terminate();
  worker = null;
  finish(text);
}

function hear({ data }) {
  if ("output" in data) busy.printed.append(data.output);
  else if (data.running) busy.say("Running…");
  else if ("broken" in data) stop(`Python failed (${data.broken}). Your code is kept. Run it again.`);
  else finish(data.text, data.right ? "right" : "wrong");
}

function run(editor) {
  if (busy === editor) return;
  if (busy) stop();
  busy = editor;
  editor.printed.replaceChildren();
  editor.stop.setAttribute("aria-disabled", "false");
  editor.say(worker ? "Running…" : "Loading Python, which is 19 MB the first time…");
  worker ??= Object.assign(new Worker(new URL("worker.js", import.meta.url), { type: "module" }), {
    onmessage: hear,
    onerror: () => busy && hear({ data: { broken: "it could not be loaded" } }),
  });
  const page = editors.slice(0, editors.indexOf(editor) + 1).map(({ exercise, code }) => ({ ...exercise, code: code.value }));
  worker.postMessage({ page: JSON.stringify(page), numpy: editor.exercise.numpy });
}

/** Enter and Backspace keep to Python's indents. Tab is left alone, so that it leaves the editor. */
function indent(event) {
  const { value, selectionStart: start, selectionEnd: end } = event.target;
  const line = value.slice(0, start).split("\n").at(-1);
  // Only execCommand keeps the browser's undo.
  if (event.inputType === "insertLineBreak") {
    const deeper = line.trimEnd().endsWith(":") ? INDENT : "";
    if (document.execCommand("insertText", false, `\n${line.match(/^ */)[0]}${deeper}`)) event.preventDefault();
  } else if (event.inputType === "deleteContentBackward" && start === end && /^( {4})+$/.test(line)) {
    event.target.selectionStart -= INDENT.length;
  }
}

function mount(box) {
  const exercise = JSON.parse(box.dataset.exercise);
  const stub = box.querySelector("pre").textContent;
  const key = `herd ${location.pathname} ${exercise.name}`;
  box.innerHTML = CONTROLS;
  const [numbers, code, start, halt, reset, printed, result] = box.querySelectorAll("pre, textarea, button, [role=status]");
  const say = (text, tone = "") => {
    result.textContent = text;
    result.dataset.tone = tone;
  };
  const editor = { exercise, code, printed, say, stop: halt };
  const show = (text = code.value) => {
    if (text !== code.value) code.value = text;
    code.rows = Math.max(text.split("\n").length + 1, 6);
    numbers.textContent = text.split("\n").map((_, place) => place + 1).join("\n");
  };
  code.setAttribute("aria-label", `Your Python code for ${exercise.name}`);
  show(stored((storage) => storage.getItem(key)) ?? stub);

  code.addEventListener("beforeinput", indent);
  code.addEventListener("input", () => {
    show();
    stored((storage) => storage.setItem(key, code.value));
    if (result.dataset.tone === "right") say("");
  });
  code.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run(editor);
  });
  // Or a second tab's older text would replace the newer at the next key.
  addEventListener("storage", (event) => event.key === key && show(event.newValue ?? stub));
  start.addEventListener("click", () => run(editor));
  halt.addEventListener("click", () => busy === editor && stop());
  reset.addEventListener("click", () => {
    if (code.value !== stub && !confirm("Delete your code for this exercise?")) return;
    if (busy === editor) stop();
    stored((storage) => storage.removeItem(key));
    show(stub);
    printed.replaceChildren();
    say("");
  });
  editors.push(editor);
}

document.querySelectorAll(".herd-exercise[data-exercise]").forEach(mount);
