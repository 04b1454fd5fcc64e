// The clue widget: one real debate among agents who know different things. Nothing is simulated.

const SEATS = [0, 1, 2, 3, 4];
const UNREADABLE = "?";
const HEARS = { verdicts: "the others' verdicts", evidence: "the others' private clues", both: "the others' verdicts and private clues" };

/** The places of the cases that were run with such an agent in the first seat. */
function fitting({ cases }, holders, first) {
  const fits = ({ told }) => first === "all" || Boolean(told[holders][0]) === (first === "holder");
  return [...cases.keys()].filter((place) => fits(cases[place]));
}

function drawCase({ text, options, gold }, told) {
  const clues = [...new Set(told.filter(Boolean))].map((clue) => {
    const seats = SEATS.filter((seat) => told[seat] === clue).map((seat) => seat + 1);
    const who = `Only agent${seats.length > 1 ? "s" : ""} ${new Intl.ListFormat("en-GB").format(seats.map(String))}: `;
    return h("p", { class: "herd-private" }, h("b", {}, `★ ${who}`), clue);
  });
  const listed = options.map((option) => h("div", {}, option, option[0] === gold ? " ✓" : ""));
  return h("div", {}, h("p", { class: "herd-shared" }, h("b", {}, "Everyone reads: "), text), clues, listed);
}

function verdictOf(last, gold) {
  const votes = (letter) => last.filter((other) => other === letter).length;
  const given = [...new Set(last)].filter((letter) => letter !== UNREADABLE).sort();
  const leaders = given.filter((letter) => votes(letter) === Math.max(...given.map(votes)));
  if (!leaders.length) return "No answer can be read.";
  if (leaders.length > 1) return `The last vote is a tie between ${leaders.join(" and ")}.`;
  return `The last vote goes to ${leaders[0]}, which is ${leaders[0] === gold ? "right" : "wrong"}.`;
}

function drawDebate(said, gold, told, first) {
  const rounds = said.match(new RegExp(`.{${SEATS.length}}`, "g")).map((round) => [...round]);
  const row = (...cells) => h("div", { role: "row" }, ...cells);
  const heading = (role, text) => h("span", { role }, text);
  const answer = (letter) => {
    const [look, mark] = letter === UNREADABLE ? ["", ""] : letter === gold ? ["herd-right", " ✓"] : ["herd-wrong", " ✗"];
    return h("span", { role: "cell", class: look }, letter + mark);
  };
  const names = rounds.map((_, round) => (round || first !== "all" ? `Round ${round}` : "Alone"));
  const grid = h(
    "div",
    { role: "table", class: "herd-answers", "aria-label": "Each agent's answer in each round" },
    row(["Agent", ...names].map((name) => heading("columnheader", name))),
    SEATS.map((seat) => row(heading("rowheader", `${seat + 1}${told[seat] ? " ★" : ""}`), rounds.map((round) => answer(round[seat])))),
  );
  return [grid, h("p", {}, h("strong", {}, verdictOf(rounds.at(-1), gold)))];
}

function render({ model, el }) {
  const kinds = model.get("kinds");
  const panels = h("div", { class: "herd-panels" });
  const readout = h("p", { class: "herd-readout", "aria-live": "polite" });
  const counter = h("span", { "aria-live": "polite" });
  const chosen = () => {
    const kind = kinds[model.get("kind")] ?? kinds[0];
    const places = fitting(kind, model.get("holders"), model.get("first"));
    return { kind, places, nth: Math.max(0, places.findIndex((place) => place >= model.get("case"))) };
  };
  const next = () => {
    const { places, nth } = chosen();
    update(model, { case: places[nth + 1] ?? 0 });
  };
  frame(
    el,
    "herd-clue",
    h("p", { class: "herd-origin" }, model.get("origin")),
    h(
      "div",
      { class: "herd-controls" },
      menu(model, "share", "What is passed on", [["verdicts", "Verdicts"], ["evidence", "Evidence"], ["both", "Both"]]),
      menu(model, "first", "Who speaks first", [["all", "All answer together"], ["holder", "An agent who knows"], ["other", "An agent who does not"]]),
      menu(model, "holders", "Who knows", [[1, "One agent of five"], [2, "Two agents"], [3, "Three agents"]]),
      menu(model, "kind", "Cases", kinds.map(({ name }, place) => [place, name.replace(/^the /, "The ")])),
    ),
    panels,
    readout,
    h("div", { class: "herd-row" }, button("Next case", next), counter),
  );
  watch(model, ["share", "first", "holders", "kind", "case"], () => {
    const [share, first, holders] = ["share", "first", "holders"].map((name) => model.get(name));
    const { kind, places, nth } = chosen();
    if (!places.length) {
      for (const part of [panels, counter]) part.replaceChildren();
      readout.textContent = "No case of this run has such an agent in the first seat.";
      return;
    }
    const shown = kind.cases[places[nth]];
    const protocol = `${share} ${first === "all" ? "together" : "in turn"}`;
    const how = first === "all" ? "Each answers alone, and then hears" : "They speak from top to bottom. Each hears";
    const debate = drawDebate(shown.said[holders][protocol], shown.gold, shown.told[holders], first);
    panels.replaceChildren(drawCase(shown, shown.told[holders]), h("div", {}, h("p", {}, `${how} ${HEARS[share]}.`), debate));
    const [[value, low, high], [sealed]] = [protocol, "sealed vote"].map((name) => kind.rates[holders][first][name].map(percent));
    readout.replaceChildren(
      h("strong", {}, `Over all such cases, the group is right ${value} of the time`),
      ` (95% interval ${low} to ${high}, n = ${places.length}). With no talk, their vote is right ${sealed} of the time.`,
    );
    const seating = first === "all" ? "" : " Each case has its own seating, so the first speaker decides which cases you see.";
    counter.textContent = `Case ${nth + 1} of ${places.length}.${seating}`;
  });
}
