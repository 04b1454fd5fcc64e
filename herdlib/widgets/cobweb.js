// The cobweb widget: the mean-field map, applied again and again.

const ROUNDS = 12;

function render({ model, el }) {
  const [web, path, numbers] = [0, 1, 2].map(() => h("div"));
  const readout = h("p", { class: "herd-readout", "aria-live": "polite" });
  frame(
    el,
    "herd-cobweb",
    h("p", { class: "herd-origin" }, SYNTHETIC),
    h(
      "div",
      { class: "herd-controls" },
      slider(model, "temperature", "Temperature", { min: 0.05, max: 3, step: 0.05, digits: 2 }),
      slider(model, "coupling", "Coupling", { min: 0, max: 3, step: 0.05, digits: 2 }),
      slider(model, "bias", "Bias", { min: -0.6, max: 0.6, step: 0.02, digits: 2 }),
      slider(model, "start", "First opinion", { min: -1, max: 1, step: 0.02, digits: 2 }),
    ),
    readout,
    h(
      "div",
      { class: "herd-panels" },
      panel(
        "Next round's mean opinion",
        web,
        keys(["", "the map"], ["herd-plain herd-thin", "no change"], ["herd-other", "the debate"]),
        h("div", {}, "● is a stable fixed point, and ○ an unstable one."),
      ),
      panel("The mean opinion, round by round", path, keys(["herd-other", "the debate"], ["herd-plain herd-thin", "no interaction"]), numbers),
    ),
  );

  const names = ["temperature", "coupling", "bias", "start"];
  watch(model, names, () => {
    const [temperature, coupling, bias, start] = names.map((name) => model.get(name));
    const map = meanFieldMap([coupling], bias, temperature);
    const opinions = [start];
    while (opinions.length <= ROUNDS) opinions.push(map(opinions.at(-1)));
    const stairs = opinions.slice(1).flatMap((next, round) => [[opinions[round], next], [next, next]]);
    const points = fixedPoints(map);
    web.replaceChildren(
      lineChart({
        description: `The map has ${points.length} fixed points.`,
        x: [-1, 1, "this round's"],
        y: [-1, 1],
        lines: [["herd-plain herd-thin", [[-1, -1], [1, 1]]], ["", traced(map, -1, 1)], ["herd-other", [[start, start], ...stairs]]],
        dots: points.map(([m, stable]) => [m, m, !stable]),
      }),
    );
    numbers.textContent = `Rounds 0 to 3: ${opinions.slice(0, 4).map((m) => m.toFixed(2)).join(" → ")}`;
    path.replaceChildren(
      lineChart({
        description: numbers.textContent,
        x: [0, ROUNDS, "round"],
        y: [-1, 1],
        lines: [["herd-plain herd-thin", [[0, map(0)], [ROUNDS, map(0)]]], ["herd-other", opinions.map((m, round) => [round, m])]],
      }),
    );
    const steepness = temperature > 0 ? (coupling / temperature).toFixed(2) : coupling ? "infinite" : "0";
    readout.replaceChildren(
      `Steepness: coupling ${coupling.toFixed(2)} ÷ temperature ${temperature.toFixed(2)} = ${steepness}. `,
      h("strong", {}, coupling > temperature ? "Above 1: a small majority grows by itself." : "Not above 1: only a bias keeps a majority up."),
    );
  });
}
