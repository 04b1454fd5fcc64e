// The cooling widget: a typical run drawn in full, beside the ends of many.

const SETTINGS = ["group", "schedule", "agents", "conformity", "bias", "temperature", "scatter", "rounds", "seed"];
const RUNS = 200;
const HOTTEST = 1.5;
const MILLISECONDS_A_ROUND = 180;

const side = (value) => (value > 0 ? "herd-dogs" : "herd-cats");

function drawSpins({ group, agents }, { opinions }, description) {
  const width = gridWidth(agents);
  const cell = 200 / width;
  const radius = group === "lattice" ? 0.4 * cell : Math.min(14, 250 / agents);
  const place = (i) =>
    group === "lattice"
      ? [cell * ((i % width) + 0.5), cell * (Math.floor(i / width) + 0.5)]
      : [Math.sin, Math.cos].map((f) => 100 + 84 * f((2 * Math.PI * i) / agents));
  const peers = latticePeers(agents);
  const everyone = [...opinions.keys()];
  const links = everyone.flatMap((i) =>
    (group === "lattice" ? peers[i] : everyone)
      .filter((j) => j > i)
      .map((j) => `M${place(i).map(Math.round)}L${place(j).map(Math.round)}`),
  );
  const thickness = group === "lattice" ? 1 : Math.min(1, 5 / agents);
  const spins = everyone.map((i) =>
    h(
      "g",
      { class: side(opinions[i]), transform: `translate(${place(i)}) scale(${radius},${radius * opinions[i]})` },
      h("circle", { r: 1 }),
      h("path", { class: "herd-arrow", d: "M0,-0.65L0.55,0.4H-0.55Z" }),
    ),
  );
  const web = h("path", { class: "herd-axis", d: links.join(""), "stroke-width": thickness });
  return picture("0 0 200 200", description, web, spins);
}

function drawLeans({ rounds }, history, round) {
  const x = (r) => 44 + (266 * r) / rounds;
  const y = (lean) => 88 - 78 * lean;
  const shown = history.slice(0, round + 1);
  const points = (value) => shown.map((step, r) => `${x(r).toFixed(1)},${y(value(step)).toFixed(1)}`).join(" ");
  const lines = [...history[0].leans.keys()].map((i) =>
    h("polyline", { class: `herd-lean ${side(history[round].opinions[i])}`, points: points((s) => s.leans[i]) }),
  );
  return picture(
    "0 0 320 200",
    `Each agent's expected opinion up to round ${round}. The mean opinion is ${history[round].mean.toFixed(2)}.`,
    h("path", { class: "herd-axis", d: `M44,${y(1)}V${y(-1)}H310M44,${y(0)}H310` }),
    lines,
    h("polyline", { class: "herd-mean", points: points((step) => step.mean) }),
    h("circle", { cx: x(round), cy: y(history[round].mean), r: 3.5, fill: "currentColor" }),
    [[1, "dogs"], [0, "even"], [-1, "cats"]].map(([lean, text]) => label(39, y(lean) + 4, text, "end")),
    label(x(0), 184, "0"),
    label(x(rounds / 2), 190, "round"),
    label(x(rounds), 184, String(rounds)),
  );
}

function drawSpread({ agents }, ends, endsAlone) {
  // Whole numbers of outcomes to a bar, or the bars would show a comb that is not there.
  const perBar = Math.ceil((agents + 1) / 41);
  const bars = Math.ceil((agents + 1) / perBar);
  const count = (means) => {
    const counts = Array(bars).fill(0);
    for (const mean of means) counts[Math.floor(Math.round(((mean + 1) * agents) / 2) / perBar)]++;
    return counts;
  };
  const [together, alone] = [count(ends), count(endsAlone)];
  const tallest = Math.max(...together, ...alone);
  const x = (bar) => 44 + (266 * bar) / bars;
  const y = (runs) => 166 - (156 * runs) / tallest;
  return picture(
    "0 0 320 200",
    `How ${RUNS} runs end, from all cats to all dogs, with and without interaction.`,
    together.map((runs, bar) =>
      h("rect", { class: side(bar + 0.5 - bars / 2), x: x(bar), y: y(runs), width: 240 / bars, height: 166 - y(runs) }),
    ),
    h("path", { class: "herd-control", d: `M44,166${alone.map((runs, bar) => `V${y(runs)}H${x(bar + 1)}`).join("")}V166` }),
    h("path", { class: "herd-axis", d: "M44,10V166H310" }),
    label(39, 14, String(tallest), "end"),
    label(39, 92, "runs", "end"),
    label(39, 170, "0", "end"),
    label(44, 184, "all cats", "start"),
    label(177, 184, "even"),
    label(310, 184, "all dogs", "end"),
  );
}

function describeThreshold(settings) {
  const { group, agents, conformity, temperature, scatter } = settings;
  const heat = Math.hypot(temperature, scatter);
  const threshold = criticalTemperature(settings);
  const factor = group === "lattice" ? "2.27 for a large lattice" : `${agents - 1} peers`;
  const phase =
    heat < threshold ? "The temperature is below the threshold, so a large group locks in." : "The temperature is not below the threshold, so opinions stay mixed.";
  return [
    `Threshold: conformity ${conformity.toFixed(3)} × ${factor} = temperature ${threshold.toFixed(2)}. `,
    scatter ? `With the scatter, the temperature acts as ${heat.toFixed(2)}. ` : "",
    h("strong", {}, phase),
    scatter && scatter >= threshold ? " No cooling can change that." : "",
    threshold > HOTTEST ? " To bring the threshold within reach, lower the conformity." : "",
  ];
}

/** The first run that ends with the median majority, on the side that more often has it. */
export function typicalRun(ends) {
  const size = ends.map(Math.abs).sort((a, b) => a - b)[ends.length >> 1];
  const runsAt = (end) => ends.filter((mean) => mean === end).length;
  return ends.indexOf(runsAt(size) >= runsAt(-size) ? size : -size);
}

function render({ model, el }) {
  const [spins, leans, spread, tally, ending] = [0, 1, 2, 3, 4].map(() => h("div"));
  const threshold = h("p", { class: "herd-readout", "aria-live": "polite" });
  let settings, history, round, timer;

  function show(next) {
    round = next;
    const dogs = history[round].opinions.filter((opinion) => opinion > 0).length;
    const count = `Round ${round}: ${dogs} for dogs ▲, ${settings.agents - dogs} for cats ▼`;
    tally.textContent = `${count}. It ends with the median majority of the ${RUNS} runs (seed ${settings.seed}).`;
    spins.replaceChildren(drawSpins(settings, history[round], count));
    leans.replaceChildren(drawLeans(settings, history, round));
    update(model, { opinion: history[round].mean });
  }
  function pause() {
    timer = clearInterval(timer);
    play.textContent = "Play";
  }
  const step = () => show(round === settings.rounds ? 0 : round + 1);
  const play = button("Play", () => {
    if (timer) return pause();
    play.textContent = "Pause";
    // Nothing moves until the reader asks, and then slowly if they prefer less motion.
    const pace = matchMedia("(prefers-reduced-motion: reduce)").matches ? 4 : 1;
    const advance = () => (step(), round === settings.rounds && pause());
    timer = setInterval(advance, pace * MILLISECONDS_A_ROUND);
    advance();
  });

  frame(
    el,
    "herd-cooling",
    h("p", { class: "herd-origin" }, "Synthetic agents: a formula, not a language model"),
    h(
      "div",
      { class: "herd-controls" },
      slider(model, "temperature", "Temperature", { min: 0.05, max: HOTTEST, step: 0.05, digits: 2 }),
      slider(model, "scatter", "Scatter", { min: 0, max: HOTTEST, step: 0.05, digits: 2 }),
      slider(model, "conformity", "Conformity", { min: 0, max: 0.5, step: 0.005, digits: 3 }),
      slider(model, "bias", "Bias toward dogs", { min: -0.6, max: 0.6, step: 0.02, digits: 2 }),
      slider(model, "agents", "Agents", { min: 4, max: 100, step: 1 }),
    ),
    h(
      "div",
      { class: "herd-row" },
      menu(model, "group", "Agents hear", [["lattice", "their neighbours"], ["all-to-all", "everyone"]]),
      play,
      button("Step", () => (pause(), step())),
      button("New seed", () => update(model, { seed: model.get("seed") + 1 })),
    ),
    threshold,
    h(
      "div",
      { class: "herd-panels" },
      panel("A typical run", spins, tally),
      panel("Expected opinions", leans, h("div", {}, "The thick line is the group's mean opinion.")),
      panel(`How ${RUNS} runs end`, spread, ending),
    ),
  );

  watch(model, SETTINGS, () => {
    settings = Object.fromEntries(SETTINGS.map((name) => [name, model.get(name)]));
    const endsOf = (changes) =>
      Array.from({ length: RUNS }, (_, run) => simulate({ ...settings, ...changes }, run).at(-1).mean);
    // With no conformity every round is alike, so one will do.
    const [ends, endsAlone] = [endsOf({}), endsOf({ conformity: 0, rounds: 0 })];
    history = simulate(settings, typicalRun(ends));
    const lopsided = (means) => means.filter((mean) => Math.abs(mean) >= 0.8 - 1e-9).length;
    spread.replaceChildren(drawSpread(settings, ends, endsAlone));
    ending.textContent =
      `Runs that end with at least 90% on one side: ${lopsided(ends)}. ` +
      `With no interaction (outline): ${lopsided(endsAlone)}.`;
    threshold.replaceChildren(...describeThreshold(settings));
    show(timer ? Math.min(round, settings.rounds) : settings.rounds);
  });
  return pause;
}
