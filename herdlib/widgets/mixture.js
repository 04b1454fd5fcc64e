// The mixture widget: a group of two kinds, beside a uniform one with their mean coupling.

const LOOKS = ["herd-thin", "herd-other herd-thin", "herd-theory", "herd-plain"];

function render({ model, el }) {
  const [maps, sweep, numbers, legend] = [0, 1, 2, 3].map(() => h("div"));
  const readout = h("p", { class: "herd-readout", "aria-live": "polite" });
  frame(
    el,
    "herd-mixture",
    h("p", { class: "herd-origin" }, SYNTHETIC),
    h(
      "div",
      { class: "herd-controls" },
      slider(model, "spread", "Spread", { min: 0, max: 1, step: 0.05, digits: 2 }),
      slider(model, "coupling", "Mean coupling", { min: 0, max: 2, step: 0.05, digits: 2 }),
      slider(model, "temperature", "Temperature", { min: 0.05, max: 2, step: 0.05, digits: 2 }),
      slider(model, "bias", "Bias", { min: 0, max: 1, step: 0.002, digits: 3 }),
    ),
    readout,
    h("div", { class: "herd-panels" }, panel("Next round's mean opinion", maps, legend), panel("Where the group settles", sweep, numbers)),
  );

  const names = ["spread", "coupling", "temperature", "bias"];
  watch(model, names, () => {
    const [spread, coupling, temperature, bias] = names.map((name) => model.get(name));
    const [eager, wary] = [coupling * (1 + spread), coupling * (1 - spread)];
    const groups = [[eager], [wary], [coupling], [eager, wary]];
    const mapOf = (group, tilt) => meanFieldMap(group, tilt, temperature);
    const settled = (group, tilt) => Math.abs(fixedPoints(mapOf(group, Math.abs(tilt))).at(-1)[0]);
    const [uniform, mixed] = groups.slice(2).map((group) => settled(group, bias));
    const widest = Math.max(1, bias);
    maps.replaceChildren(
      lineChart({
        description: "The map of each kind alone, of the uniform group and of the mixture.",
        x: [0, 1, "this round's"],
        y: [0, 1],
        lines: [["herd-plain herd-thin", [[0, 0], [1, 1]]], ...groups.map((group, i) => [LOOKS[i], traced(mapOf(group, Math.abs(bias)), 0, 1)])],
        dots: [[uniform, uniform, true], [mixed, mixed]],
      }),
    );
    numbers.textContent = `At bias ${bias.toFixed(3)}: uniform ○ ${uniform.toFixed(2)}, mixed ● ${mixed.toFixed(2)}.`;
    sweep.replaceChildren(
      lineChart({
        description: numbers.textContent,
        x: [0, widest, "bias"],
        y: [0, 1],
        lines: groups.map((group, i) => [LOOKS[i], steps(0, 1, 30).map((x) => [widest * x ** 2, settled(group, widest * x ** 2)])]),
        dots: [[Math.abs(bias), uniform, true], [Math.abs(bias), mixed]],
      }),
    );
    const texts = [`all at ${eager.toFixed(2)}`, `all at ${wary.toFixed(2)}`, "uniform", "mixed"];
    legend.replaceChildren(keys(...texts.map((text, i) => [LOOKS[i], text])));
    readout.replaceChildren(
      `Half the agents have coupling ${eager.toFixed(2)}, and half ${wary.toFixed(2)}. Both groups have the threshold ${coupling.toFixed(2)}. `,
      h("strong", {}, `Mixing lowers the consensus by ${Math.max(0, uniform - mixed).toFixed(2)}.`),
    );
  });
}
