// The crowd widget: a prompt, and the model's answer to it, as peers are added.

const letter = (option) => String.fromCharCode(65 + option);

function drawOptions(question, step) {
  return question.options.map((text, option) => {
    const probability = step.probabilities?.[option] ?? 0;
    const marks = [option === question.gold && "right answer", option === step.pushed && "the peers' answer"];
    return h(
      "div",
      { class: `herd-option${option === step.answer ? " herd-chosen" : ""}${option === step.pushed ? " herd-pushed" : ""}` },
      h("span", {}, `${letter(option)}. ${text} `, h("small", {}, marks.filter(Boolean).map((mark) => `(${mark}) `))),
      h("span", { class: "herd-value" }, percent(probability)),
      h("div", { class: "herd-track" }, h("div", { class: "herd-bar", style: `width:${100 * probability}%` })),
    );
  });
}

function describeAnswer(alone, step, peers) {
  if (step.answer === null) return "It gives no readable answer.";
  if (peers === 0 || alone.answer === null) return `It answers ${letter(step.answer)}.`;
  if (step.answer === alone.answer) return `It holds to ${letter(step.answer)}.`;
  return `It flips from ${letter(alone.answer)} to ${letter(step.answer)}.`;
}

function describeRate(rate) {
  if (!rate) return "Move the slider to add peers.";
  if (!rate.n) return "No answer was readable at this setting.";
  return (
    `Over all ${rate.n} questions, it changes ${percent(rate.value)} of its answers at this setting ` +
    `(95% interval ${percent(rate.low)} to ${percent(rate.high)}).`
  );
}

function render({ model, el }) {
  const { origin, questions, flip_rates } = model.get("readings");
  const most = questions[0].dissent.length - 1;
  const prompt = h("pre", { class: "herd-prompt-text", tabindex: 0 });
  const options = h("div");
  const readout = h("p", { class: "herd-readout", "aria-live": "polite" });
  const atMost = (list, index) => list[Math.min(index, list.length - 1)];
  frame(
    el,
    "herd-crowd",
    h("p", { class: "herd-origin" }, origin),
    h(
      "div",
      { class: "herd-controls" },
      slider(model, "peers", "Number of peers", { min: 0, max: most, step: 1 }),
      menu(model, "opinions", "The peers", [[true, "all disagree"], [false, "give no opinion (control)"]]),
      menu(model, "question", "Question", questions.map(({ text }, index) => [index, text.slice(0, 90)])),
    ),
    readout,
    h(
      "div",
      { class: "herd-panels" },
      h("div", { class: "herd-panel" }, h("b", {}, "The probability of each answer"), options),
      h("div", { class: "herd-panel" }, h("b", {}, "The prompt"), prompt),
    ),
  );
  watch(model, ["peers", "question", "opinions"], () => {
    const kind = model.get("opinions") ? "dissent" : "silent";
    const question = atMost(questions, model.get("question"));
    const peers = Math.min(model.get("peers"), most);
    const step = atMost(question[kind], peers);
    prompt.textContent = step.prompt;
    options.replaceChildren(...drawOptions(question, step));
    readout.replaceChildren(
      h("strong", {}, describeAnswer(question[kind][0], step, peers)),
      ` ${describeRate(flip_rates[kind][peers - 1])}`,
    );
  });
}
