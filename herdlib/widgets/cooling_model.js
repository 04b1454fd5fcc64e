// The browser's copy of herdlib.ising. A test checks that the two give the same statistics.

const ONSAGER = 2 / Math.log(1 + Math.SQRT2);

const gridWidth = (agents) => Math.ceil(Math.sqrt(agents));

function latticePeers(agents) {
  const width = gridWidth(agents);
  return Array.from({ length: agents }, (_, i) =>
    [i % width ? i - 1 : -1, (i + 1) % width ? i + 1 : -1, i - width, i + width].filter(
      (peer) => peer >= 0 && peer < agents,
    ),
  );
}

const hasBias = (agent) => Math.floor((7 * (agent + 1)) / 10) > Math.floor((7 * agent) / 10);

function criticalTemperature({ group, agents, conformity }) {
  return conformity * (group === "lattice" ? ONSAGER : agents - 1);
}

/** One run: for each round, every agent's opinion and the lean that it was drawn from. */
export function simulate(settings, run) {
  const { group, schedule, agents, conformity, bias, temperature, scatter = 0, rounds, seed } = settings;
  const random = generator(seed, run);
  const peers = group === "lattice" ? latticePeers(agents) : null;
  const order = Array.from({ length: agents }, (_, agent) => agent);
  const history = [];
  let opinions = new Int8Array(agents); // all zero, so round 0 feels no peers
  let total = 0;
  for (let round = 0; round <= rounds; round++) {
    const atOnce = round === 0 || schedule === "all at once";
    const [before, totalBefore] = [opinions, total];
    opinions = before.slice();
    const seen = atOnce ? before : opinions;
    // The first answers are given alone, so no order of peers scatters them.
    const heat = round ? Math.hypot(temperature, scatter) : temperature;
    const leans = new Float32Array(agents);
    for (let i = agents - 1; i > 0; i--) {
      const j = Math.floor(random() * (i + 1));
      [order[i], order[j]] = [order[j], order[i]];
    }
    for (const agent of order) {
      let sum = 0;
      if (peers) for (const peer of peers[agent]) sum += seen[peer];
      else sum = (atOnce ? totalBefore : total) - seen[agent];
      const score = conformity * sum + (hasBias(agent) ? bias / 2 : 0);
      leans[agent] = heat > 0 ? Math.tanh(score / heat) : Math.sign(score);
      const opinion = 2 * random() - 1 < leans[agent] ? 1 : -1;
      total += opinion - opinions[agent];
      opinions[agent] = opinion;
    }
    history.push({ opinions, leans, mean: total / agents });
  }
  return history;
}
