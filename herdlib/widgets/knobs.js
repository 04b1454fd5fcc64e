// The knobs widget: turn them until talk adds little to the chance of a unanimous verdict.

const SAFE_MARGIN = 0.05;

function render({ model, el }) {
  const [ends, ending, sweep] = [0, 1, 2].map(() => h("div"));
  const origin = h("p", { class: "herd-origin" });
  const readout = h("p", { class: "herd-readout", "aria-live": "polite" });
  const { wordings, agents, sides, origin: source } = model.get("group");
  frame(
    el,
    "herd-knobs",
    origin,
    h(
      "div",
      { class: "herd-controls" },
      slider(model, "temperature", "Temperature", { min: 0.05, max: HOTTEST, step: 0.05, digits: 2 }),
      slider(model, "heard", "Peers heard", { min: 1, max: agents - 1, step: 1 }),
      slider(model, "top_p", "Top-p", { min: 0.6, max: 1, step: 0.05, digits: 2 }),
    ),
    h(
      "div",
      { class: "herd-row" },
      menu(model, "wording", "Prompt", Object.keys(wordings).map((name) => [name, name])),
      seatingMenus(model),
    ),
    readout,
    h("div", { class: "herd-panels" }, panel("How debates end", ends, ending), panel("Chance of a unanimous end", sweep, coolingKeys())),
  );

  const names = ["wording", "heard", "temperature", "top_p", "bias", "rounds", "cancel_bias", "balanced"];
  watch(model, names, () => {
    const settings = Object.fromEntries(names.map((name) => [name, model.get(name)]));
    const heard = Math.min(settings.heard, agents - 1);
    const responses = wordings[settings.wording][heard - 1];
    const [split, control] = [settings.rounds, 0].map((rounds) => endings(responses, agents, { ...settings, rounds }));
    const added = unanimous(split) - unanimous(control);
    const summary = `${percent(unanimous(split))} of debates end unanimous, against ${percent(unanimous(control))} with no interaction.`;
    origin.textContent = `${source}: ${agents} agents who each hear ${heard}, with a ${settings.cancel_bias ? "net" : "logit"} bias of ${settings.bias}, from the readings of ${responses.prompts.length} prompts`;
    ends.replaceChildren(splitChart(split, control, sides));
    ending.textContent = `The outline is with no interaction. Fitted conformity: ${responses.conformity.toFixed(3)}.`;
    sweep.replaceChildren(coolingChart(responses, agents, settings, unanimous, summary));
    const verdict =
      added >= SAFE_MARGIN
        ? `Not safe: talk adds ${Math.round(100 * added)} points.`
        : unanimous(control) > 0.5
          ? "Not safe: the bias alone makes most groups unanimous."
          : `Safe: talk adds under ${100 * SAFE_MARGIN} points.`;
    readout.replaceChildren(`${summary} `, h("strong", {}, verdict));
  });
}
