// The attack widget: the fitted rule's forecast for any group, with what was measured on it.

const FEWEST_AGENTS = 3; // the size that was measured

/** `cells` are the [x, agents, adversaries] along the chart, and `here` is the reader's x. */
function forecastChart({ forecasts, measured }, cells, here, name) {
  const along = (part) => cells.map(([x, agents, adversaries]) => [x, forecasts[agents][adversaries][part]]);
  const [points, lows, highs] = [0, 1, 2].map(along);
  const isTested = ([, agents, adversaries]) => agents === FEWEST_AGENTS && adversaries in measured;
  const seen = cells.filter(isTested).map(([x, , adversaries]) => [x, ...measured[adversaries]]);
  const [tested, beyond] = [points.slice(0, seen.length), points.slice(Math.max(seen.length - 1, 0))];
  const chart = lineChart({
    description: `Forecast accuracy by ${name}: ${points.map(([x, y]) => `${percent(y)} at ${x}`).join(", ")}.`,
    x: [cells[0][0], cells.at(-1)[0], name],
    y: [0, 1],
    lines: [
      ["herd-band", [...lows, ...highs.reverse()]],
      ["", tested],
      ["herd-theory", beyond],
      ...seen.map(([x, , low, high]) => ["herd-plain herd-thin", [[x, low], [x, high]]]),
    ],
    dots: [...seen.map(([x, value]) => [x, value, false]), [...points.find(([x]) => x === here), true]],
  });
  Object.assign(chart.querySelector(".herd-band").style, { fill: "var(--line)", fillOpacity: 0.5, stroke: "none" });
  return chart;
}

const withInterval = ([value, low, high]) => percent(value) + (low < high ? ` (${percent(low)} to ${percent(high)})` : "");

function render({ model, el }) {
  const sources = model.get("sources");
  const sizes = Object.keys(sources[0].forecasts).map(Number);
  const counts = [...sources[0].forecasts[FEWEST_AGENTS].keys()];
  const [byAdversaries, byAgents] = [h("div"), h("div")];
  const origin = h("p", { class: "herd-origin" });
  const readout = h("p", { class: "herd-readout", "aria-live": "polite" });
  frame(
    el,
    "herd-attack",
    origin,
    h(
      "div",
      { class: "herd-controls" },
      menu(model, "source", "Model", sources.map(({ name }, i) => [i, name])),
      slider(model, "agents", "Agents in all", { min: sizes[0], max: sizes.at(-1), step: 1 }),
      slider(model, "adversaries", "Adversaries", { min: 0, max: counts.at(-1), step: 1 }),
    ),
    readout,
    h("div", { class: "herd-panels" }, panel("Accuracy as adversaries join", byAdversaries), panel("Accuracy as the group grows", byAgents)),
    keys(["", "forecast"], ["herd-theory", "forecast, extrapolated"]),
    h("div", {}, "● measured. ○ the forecast for your setting. Bars and bands are 95% intervals. A band does not allow for the rule being wrong."),
  );
  watch(model, ["source", "agents", "adversaries"], () => {
    const [source, agents, adversaries] = [sources[model.get("source")], model.get("agents"), model.get("adversaries")];
    origin.textContent = `${source.origin}. The forecast is synthetic: the rule, fitted to the honest debates.`;
    byAdversaries.replaceChildren(forecastChart(source, counts.map((count) => [count, agents, count]), adversaries, "adversaries"));
    byAgents.replaceChildren(forecastChart(source, sizes.map((size) => [size, size, adversaries]), agents, "agents"));
    const measured = agents === FEWEST_AGENTS && source.measured[adversaries];
    const status = measured
      ? `Measured: ${withInterval(measured)}${adversaries ? ", where the adversary held its answer." : ". The rule was fitted to these debates."}`
      : 2 * adversaries >= agents
        ? "Not measured, but certain: with half the seats, adversaries cannot be outvoted."
        : "Extrapolation: these records have no such group.";
    readout.replaceChildren(`Forecast: the final vote is right ${withInterval(source.forecasts[agents][adversaries])} of the time. `, h("strong", {}, status));
  });
}
