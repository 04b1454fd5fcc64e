// Seeded draws, so that a widget shows the same run to every reader.

/** Uniform numbers in [0, 1): a counter, passed through a 32-bit integer hash. */
function generator(seed, run) {
  const scramble = (x) => {
    x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return (x ^ (x >>> 16)) >>> 0;
  };
  const stream = scramble(scramble(seed + 1) + run);
  let count = 0;
  return () => scramble(scramble(++count) ^ stream) / 2 ** 32;
}
