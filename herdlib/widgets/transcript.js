// The transcript viewer: one round of one real debate.

const STEP_NAMES = { p0: "debate", p1: "reflect" };
const inWords = (strategy) => strategy.match(/p[01]/g).map((step) => STEP_NAMES[step]).join(", ");

// A prompt numbers only the agent's peers, so "Agent 2" means another seat in each reply.
const SEATS = ["X", "Y", "Z"];
const peersOf = (agent) => SEATS.filter((_, seat) => seat !== agent).map((name, place) => `“Agent ${place + 1}” is ${name}`);

function drawTurn({ trait, reply, answer, before, right }, agent) {
  const changed = answer !== null && before !== null && answer !== before;
  const said = answer === null ? "No readable answer" : `${answer} ${right ? "✓ right" : "✗ wrong"}`;
  return h(
    "div",
    { class: `herd-panel herd-turn ${changed ? "herd-changed" : ""}` },
    h("b", {}, `Agent ${SEATS[agent]}, ${trait}`),
    h("p", {}, h("strong", {}, said), changed ? h("span", { class: "herd-change" }, `changed from ${before}`) : ""),
    h("div", {}, reply),
    /agents? \d/i.test(reply) ? h("p", {}, h("em", {}, `To ${SEATS[agent]}, ${peersOf(agent).join(" and ")}.`)) : "",
  );
}

function render({ model, el }) {
  const debates = model.get("debates");
  const [asked, turns] = [h("div"), h("div", { class: "herd-panels" })];
  const readout = h("p", { class: "herd-readout", "aria-live": "polite" });
  const move = (by) => () => update(model, { round: Math.min(3, Math.max(0, model.get("round") + by)) });
  frame(
    el,
    "herd-transcript",
    h("p", { class: "herd-origin" }, model.get("origin")),
    h(
      "div",
      { class: "herd-controls" },
      menu(model, "question", "Question", debates.map(({ text }, place) => [place, text.slice(0, 90)])),
      menu(model, "strategy", "Strategy", model.get("strategies").map((name) => [name, inWords(name)])),
      slider(model, "round", "Round", { min: 0, max: 3, step: 1 }),
    ),
    h("div", { class: "herd-row" }, button("Back", move(-1)), button("Next round", move(1))),
    asked,
    readout,
    turns,
  );
  watch(model, ["question", "strategy", "round"], () => {
    const { text, options, gold, rounds } = debates[model.get("question")];
    const round = model.get("round");
    const path = model.get("strategy").slice(0, 2 * round);
    const task = !round ? "answers alone" : path.endsWith("p0") ? "has read the others' last replies" : "checks its own answer";
    const drawn = rounds[path].map(drawTurn);
    const changes = drawn.filter((node) => node.classList.contains("herd-changed")).length;
    asked.replaceChildren(h("p", {}, h("b", {}, text), h("br"), options.join("\u2003"), h("br"), `The right answer is ${gold}.`));
    readout.textContent = `Round ${round}: each agent ${task}.` + (round ? ` ${changes} of ${drawn.length} changed answer.` : "");
    turns.replaceChildren(...drawn);
  });
}
