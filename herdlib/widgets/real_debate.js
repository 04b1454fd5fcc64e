// The real debate widget: agents who draw their answers from a model's recorded readings.

/** One debate: each round's answers, true for +1. The second half of the agents has the `other` prompt. */
export function debate(prompt, agents, settings, run, other = prompt) {
  const seats = Array.from({ length: agents }, (_, seat) => (seat < Math.floor(agents / 2) ? prompt : other));
  const random = generator(settings.seed, run);
  const answer = (reading, own) => random() < chanceOfFirst(reading, settings, logitBias(own, settings));
  const history = [seats.map((seat) => answer(seat.alone, seat.bias_alone))];
  while (history.length <= settings.rounds) {
    const ups = history.at(-1).filter(Boolean).length;
    history.push(
      history.at(-1).map((own, agent) => {
        // The peers come in a random order, so any reading of this split is as likely as another.
        const readings = seats[agent].by_count[ups - own];
        return answer(readings[Math.floor(random() * readings.length)], seats[agent].bias);
      }),
    );
  }
  return history;
}

function drawDebate(history, description) {
  const [width, height] = [266 / history.length, 156 / history[0].length];
  const size = 0.45 * Math.min(width, height);
  const marks = history.flatMap((answers, round) =>
    answers.map((first, agent) =>
      h("path", {
        class: first ? "herd-dogs" : "herd-cats",
        d: "M0,-1L1,0.9H-1Z",
        transform: `translate(${44 + width * (round + 0.5)},${10 + height * (agent + 0.5)}) scale(${size},${first ? size : -size})`,
      }),
    ),
  );
  const side = h("g", { transform: "rotate(-90)" }, label(-88, 30, "agents"));
  const last = String(history.length - 1);
  return picture("0 0 320 200", description, marks, side, label(44 + width / 2, 186, "0"), label(177, 190, "round"), label(310 - width / 2, 186, last));
}

function render({ model, el }) {
  const [one, tally, ends, ending, sweep] = [0, 1, 2, 3, 4].map(() => h("div"));
  const origin = h("p", { class: "herd-origin" });
  const readout = h("p", { class: "herd-readout", "aria-live": "polite" });
  const { responses, agents, sides, origin: source } = model.get("group");
  frame(
    el,
    "herd-real-debate",
    origin,
    h(
      "div",
      { class: "herd-controls" },
      slider(model, "temperature", "Temperature", { min: 0.05, max: HOTTEST, step: 0.05, digits: 2 }),
      slider(model, "bias", "Logit bias", { min: -1, max: 1, step: 0.05, digits: 2 }),
      slider(model, "rounds", "Rounds", { min: 1, max: 20, step: 1 }),
    ),
    h(
      "div",
      { class: "herd-row" },
      seatingMenus(model),
      menu(model, "prompt", "The one debate is on", responses.prompts.map(({ name }, i) => [i, name])),
      button("New seed", () => update(model, { seed: model.get("seed") + 1 })),
    ),
    readout,
    h(
      "div",
      { class: "herd-panels" },
      panel("One debate", one, tally),
      panel("How debates end", ends, ending),
      panel("Consensus |m|", sweep, coolingKeys()),
    ),
  );

  const names = ["prompt", "temperature", "bias", "rounds", "cancel_bias", "balanced", "seed"];
  watch(model, names, () => {
    const settings = Object.fromEntries(names.map((name) => [name, model.get(name)]));
    const place = settings.prompt < responses.prompts.length ? settings.prompt : 0;
    const history = debate(responses.prompts[place], agents, settings, place, responses.prompts[place ^ settings.balanced]);
    const ups = history.at(-1).filter(Boolean).length;
    const [split, control] = [settings.rounds, 0].map((rounds) => endings(responses, agents, { ...settings, rounds }));
    origin.textContent = `${source}: ${agents} agents, sampled in your browser from the readings of ${responses.prompts.length} prompts`;
    tally.textContent = `It ends with ${ups} for ${sides[0]} ▲ and ${agents - ups} for ${sides[1]} ▼ (seed ${settings.seed}).`;
    one.replaceChildren(drawDebate(history, tally.textContent));
    ends.replaceChildren(splitChart(split, control, sides));
    ending.textContent = `Unanimous, over all the prompts: ${percent(unanimous(split))}. With no interaction (outline): ${percent(unanimous(control))}.`;
    const summary = `Expected consensus: ${consensus(split).toFixed(2)}, against ${consensus(control).toFixed(2)} with no interaction.`;
    sweep.replaceChildren(coolingChart(responses, agents, settings, consensus, summary));
    readout.replaceChildren(
      h("strong", {}, `${sides[0]} ▲ gets ${percent(firstShare(split))} of the last answers, against ${percent(firstShare(control))} from one agent alone. `),
      `${summary} Threshold: fitted conformity ${responses.conformity.toFixed(3)} × ${agents - 1} peers = temperature ${(responses.conformity * (agents - 1)).toFixed(2)}.`,
    );
  });
}
