import { createHash } from "node:crypto";

/** A source of choices that depends on its seed alone, which may be any text. */
export function randomFrom(seed) {
  let state = createHash("md5").update(String(seed)).digest().readUInt32BE() || 1;
  // Marsaglia's xorshift.
  function next() {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  }
  const below = (limit) => Math.floor(next() * limit);
  return {
    below,
    chance: (probability) => next() < probability,
    pick: (options) => options[below(options.length)],
    times: (least, most, make) => Array.from({ length: least + below(most - least + 1) }, make),
  };
}
