// The private-test game. The other players mirror `bayesian` in studies/cascades.py.

const [COLOURS, PLAYERS, MANY] = [["blue", "orange"], 8, 10000];
// Two misleading tests come first, so that every reader meets the point of the game.
const FIRST_DEAL = { urn: 0, tests: [1, 1, 0, 0, 0, 0, 0, 0] };

/** Everyone's answers. The player at the index `seat` gives `yours`, if that is not null. */
export function answersTo(tests, seat = null, yours = null) {
  let lead = 0;
  return tests.map((test, player) => {
    const careful = Math.abs(lead) === 2 ? Number(lead < 0) : test;
    const answer = player === seat && yours !== null ? yours : careful;
    lead = Math.max(-2, Math.min(2, lead + 1 - 2 * answer));
    return answer;
  });
}

function deal(random, reliability) {
  const urn = Number(random() < 0.5);
  return { urn, tests: Array.from({ length: PLAYERS }, () => (random() < reliability ? urn : 1 - urn)) };
}

function card(name, answer, test) {
  const chip = (verb, colour) =>
    h("div", {}, `${verb} `, h("span", { class: `herd-chip herd-${COLOURS[colour] ?? "unknown"}` }, COLOURS[colour] ?? "?"));
  return h("li", name === "You" ? { class: "herd-you" } : {}, h("b", {}, name), chip("says", answer), chip("test", test));
}

function question({ tests }, seat) {
  const before = answersTo(tests).slice(0, seat);
  const counts = COLOURS.map((name, colour) => [before.filter((answer) => answer === colour).length, name]);
  const said = counts.filter(([count]) => count).map(([count, name]) => `${count} said ${name}`);
  return `${seat ? `Before you, ${said.join(" and ")}.` : "You speak first."} Your test says ${COLOURS[tests[seat]]}. Which urn is it?`;
}

function result({ urn, tests }, seat, yours) {
  const answers = answersTo(tests, seat, yours);
  const right = (list) => list.filter((colour) => colour === urn).length;
  const careful = answersTo(tests)[seat];
  return (
    `The urn was mostly ${COLOURS[urn]}, so you were ${yours === urn ? "right" : "wrong"}. ` +
    `${right(tests)} of the ${PLAYERS} tests were right, and ${right(answers)} of the ${PLAYERS} answers. ` +
    `The others would have said ${COLOURS[careful]} in your seat${careful === yours ? " too" : ""}.`
  );
}

function render({ model, el }) {
  let [game, yours] = [0, null];
  const cards = h("ol", { class: "herd-cards" });
  const readout = h("p", { class: "herd-readout", "aria-live": "polite" });
  const longRun = h("p", { class: "herd-long-run", "aria-live": "polite" });
  const guesses = COLOURS.map((name, colour) => button(`Say ${name}`, () => move(game, colour, next)));
  const next = button("Next game", () => move(game + 1, null, guesses[0]));

  function move(toGame, answer, focus) {
    [game, yours] = [toGame, answer];
    draw();
    focus?.focus(); // the button that was pressed may now be disabled
  }

  function draw() {
    const [seat, over] = [model.get("seat") - 1, yours !== null];
    const dealt = game ? deal(generator(model.get("seed"), game), model.get("reliability")) : FIRST_DEAL;
    cards.replaceChildren(
      ...answersTo(dealt.tests, seat, yours).map((answer, player) =>
        card(
          player === seat ? "You" : `Player ${player + 1}`,
          over || player < seat ? answer : null,
          over || player === seat ? dealt.tests[player] : null,
        ),
      ),
    );
    readout.replaceChildren(h("strong", {}, `Game ${game + 1}. `), over ? result(dealt, seat, yours) : question(dealt, seat));
    for (const guess of guesses) guess.disabled = over;
  }

  function playMany() {
    const [seat, random] = [model.get("seat") - 1, generator(model.get("seed"), 0)];
    const games = Array.from({ length: MANY }, () => deal(random, model.get("reliability")));
    const wins = (rule) => percent(games.filter(({ urn, tests }) => rule(tests)[seat] === urn).length / MANY);
    longRun.textContent =
      `In your seat, always trusting your own test won ${wins((tests) => tests)} of those games. ` +
      `Playing as the others do won ${wins(answersTo)}.`;
  }

  frame(
    el,
    "herd-private-test",
    h("p", { class: "herd-origin" }, "Synthetic, not a language model: players who reason perfectly. We chose the first deal, and the rest are random."),
    cards,
    readout,
    h("div", { class: "herd-row" }, guesses, next, button(`Play ${MANY.toLocaleString("en")} games`, playMany)),
    longRun,
    h(
      "div",
      { class: "herd-controls" },
      slider(model, "seat", "Your seat", { min: 1, max: PLAYERS, step: 1 }),
      slider(model, "reliability", "A test is right", { min: 0.55, max: 0.95, step: 0.05, digits: 2 }),
    ),
  );
  watch(model, ["seat", "reliability", "seed"], () => {
    longRun.textContent = "";
    move(yours === null ? game : game + 1, null); // a deal that was shown cannot be played again
  });
}
