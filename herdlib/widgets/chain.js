// The browser's copy of sampling.py, prediction.py and small_groups.py. A test checks that they agree.

/** A reading is two lists of log-probabilities: the spellings of +1, and of -1. */
function chanceOfFirst(reading, { temperature, top_p = 1 }, bias) {
  // A slider's every step comes here 100,000 times, and mostly needs no sorting.
  if (top_p === 1 && temperature > 0) {
    let [top, first, second] = [-Infinity, 0, 0];
    for (const value of reading[0]) top = Math.max(top, value + bias);
    for (const value of reading[1]) top = Math.max(top, value);
    for (const value of reading[0]) first += Math.exp((value + bias - top) / temperature);
    for (const value of reading[1]) second += Math.exp((value - top) / temperature);
    return first / (first + second);
  }
  const tokens = reading.flatMap((values, side) => values.map((value) => [value + (side ? 0 : bias), side]));
  tokens.sort((a, b) => b[0] - a[0]);
  const weights = tokens.map(([value]) => (value === tokens[0][0] ? 1 : Math.exp((value - tokens[0][0]) / temperature)));
  const total = weights.reduce((sum, weight) => sum + weight);
  let [kept, first] = [0, 0];
  for (let i = 0; i < tokens.length && (top_p === 1 || kept / total < top_p - 1e-12); i++) {
    kept += weights[i];
    if (!tokens[i][1]) first += weights[i];
  }
  return first / kept;
}

const average = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const logitBias = (own, { bias, cancel_bias }) => bias - (cancel_bias ? own : 0);

function measured(prompt, settings) {
  const bias = logitBias(prompt.bias, settings);
  return {
    start: chanceOfFirst(prompt.alone, settings, logitBias(prompt.bias_alone, settings)),
    curve: prompt.by_count.map((readings) => average(readings.map((reading) => chanceOfFirst(reading, settings, bias)))),
  };
}

function fitted(prompt, settings, conformity) {
  const chance = (odds, own) => {
    const score = odds + own + logitBias(own, settings);
    return score ? chanceOfFirst([[score], [0]], settings, 0) : 0.5;
  };
  const peers = prompt.by_count.length - 1;
  return {
    start: chance(0, prompt.bias_alone),
    curve: prompt.by_count.map((_, count) => chance(2 * conformity * (2 * count - peers), prompt.bias)),
  };
}

/** The distribution of the number of successes among independent trials with these chances. */
function successes(chances) {
  return chances.reduce((before, p) => [...before, 0].map((value, k) => value * (1 - p) + (before[k - 1] ?? 0) * p), [1]);
}

const choose = (n, k) => (k < 0 || k > n ? 0 : k === 0 ? 1 : (n * choose(n - 1, k - 1)) / k);

const upTo = (last) => Array.from({ length: last + 1 }, (_, i) => i);
const joint = (parts) => parts.reduce((all, part) => all.flatMap((a) => part.map((b) => a * b)));

/** A state is how many agents of each kind hold +1. */
function finalSplit(kinds, agents, rounds) {
  const states = kinds.reduce((all, kind) => all.flatMap((state) => upTo(kind.agents).map((ups) => [...state, ups])), [[]]);
  const totals = states.map((state) => state.reduce((sum, ups) => sum + ups));
  let now = joint(kinds.map((kind) => successes(Array(kind.agents).fill(kind.start))));
  if (rounds) {
    const responses = kinds.map(({ curve }) => {
      const [others, heard] = [agents - 1, curve.length - 1];
      return upTo(others).map((ups) => curve.reduce((sum, p, k) => sum + (p * choose(ups, k) * choose(others - ups, heard - k)) / choose(others, heard), 0));
    });
    // An agent does not hear itself, so those who hold +1 see one fewer of it.
    const moves = states.map((state, s) =>
      joint(kinds.map((kind, k) => successes(upTo(kind.agents - 1).map((i) => responses[k][totals[s] - (i < state[k])])))),
    );
    for (let round = 0; round < rounds; round++) {
      now = now.map((_, next) => now.reduce((sum, chance, s) => sum + chance * moves[s][next], 0));
    }
  }
  return upTo(agents).map((ups) => now.reduce((sum, chance, s) => sum + chance * (totals[s] === ups), 0));
}

/** The chance of each final split, over all the prompts. `respond` is `measured` or `fitted`.
 * The prompts come in pairs, one for each order, and a `balanced` group has half its agents on each. */
export function endings({ prompts, conformity }, agents, settings, respond = measured) {
  const each = prompts.map((prompt) => respond(prompt, settings, conformity));
  const half = Math.floor(agents / 2);
  const seat = (kind, i) => (settings.balanced ? [{ ...kind, agents: half }, { ...each[i ^ 1], agents: agents - half }] : [{ ...kind, agents }]);
  const splits = each.map((kind, i) => finalSplit(seat(kind, i), agents, settings.rounds));
  return splits[0].map((_, ups) => average(splits.map((split) => split[ups])));
}

export const predictedEndings = (responses, agents, settings) => endings(responses, agents, settings, fitted);
const consensus = (split) => split.reduce((sum, chance, ups) => sum + chance * Math.abs((2 * ups) / (split.length - 1) - 1), 0);
const firstShare = (split) => split.reduce((sum, chance, ups) => sum + (chance * ups) / (split.length - 1), 0);
const unanimous = (split) => split[0] + split.at(-1);

const HOTTEST = 5; // about twice SmolLM3's threshold

// The curves stay as they are while the temperature, the seed or the example changes.
const lastCurves = new WeakMap();

/** A measure of the endings against temperature: the model's, the rule's and the control's. */
function coolingChart(responses, agents, settings, measure, description) {
  const hottest = Math.max(HOTTEST, settings.temperature);
  const sweep = (ends, changes) =>
    steps(0.1, 1, 21)
      .map((x) => hottest * x ** 2)
      .map((temperature) => [temperature, measure(ends(responses, agents, { ...settings, temperature, ...changes }))]);
  const key = JSON.stringify([agents, hottest, { ...settings, temperature: 0, seed: 0, prompt: 0 }]);
  if (lastCurves.get(responses)?.key !== key) {
    const lines = [["herd-plain herd-thin", sweep(endings, { rounds: 0 })], ["herd-theory", sweep(predictedEndings)], ["", sweep(endings)]];
    lastCurves.set(responses, { key, lines });
  }
  return lineChart({
    description,
    x: [0, hottest, "temperature"],
    y: [0, 1],
    lines: lastCurves.get(responses).lines,
    dots: [[settings.temperature, measure(endings(responses, agents, settings))]],
  });
}

const coolingKeys = () => keys(["", "from the readings"], ["herd-theory", "the Ising rule"], ["herd-plain herd-thin", "no interaction"]);

const seatingMenus = (model) => [
  menu(model, "balanced", "The options' order is", [[true, "balanced"], [false, "the same for all"]]),
  menu(model, "cancel_bias", "Its own bias is", [[true, "cancelled"], [false, "left as it is"]]),
];
