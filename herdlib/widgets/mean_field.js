// The browser's copy of ising/large_groups.py. A test checks that the two agree.

/** The map of a group with equal shares of each coupling. */
export function meanFieldMap(couplings, bias, temperature) {
  const lean = (score) => (temperature > 0 ? Math.tanh(score / temperature) : Math.sign(score));
  return (m) => couplings.reduce((sum, coupling) => sum + lean(coupling * m + bias / 2), 0) / couplings.length;
}

/** [opinion, stable] for each crossing of a rising map with the diagonal, from the lowest up. */
export function fixedPoints(map) {
  const above = (m) => map(m) > m;
  // Past both ends, and with no point at 0, so that every crossing lies between two points.
  const grid = steps(-1.001, 1.001, 1001);
  return grid.slice(1).flatMap((high, i) => {
    let low = grid[i];
    const stable = above(low);
    if (stable === above(high)) return [];
    for (let halving = 0; halving < 40; halving++) {
      const middle = (low + high) / 2;
      if (above(middle) === stable) low = middle;
      else high = middle;
    }
    return [[low, stable]];
  });
}

const traced = (map, low, high) => steps(low, high, 200).map((m) => [m, map(m)]);
const SYNTHETIC = "Synthetic agents: a formula, not a language model";
