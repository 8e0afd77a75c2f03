import { join } from "node:path";
import { expect, test } from "vitest";
import { Random } from "../../src/base/random.js";
import { writeBaseline } from "../../src/evaluation/baseline.js";
import { baselineOf, compare, readEarlier } from "../../src/evaluation/workflows/comparison.js";
import { folder } from "../support/cli.js";

test("through its saved baseline, an unchanged workflow with five noisy scores fails at most 5% of the time", () => {
  const random = new Random(19);
  const file = join(folder(), "baseline.json");
  const cases = Array.from({ length: 30 }, (_, at) => ({ input: { at }, ease: 0.5 + at / 60 }));
  const scoresAt = (ease) => ({
    right: random.chance(ease),
    polite: random.chance(ease),
    stars: Math.round(1 + 3 * ease + random.fraction()),
    overlap: ease + random.fraction() - 0.5,
    skewed: ease * -Math.log(1 - random.fraction()),
  });
  const resultsOf = (list, repeat, drop = 0) =>
    list.map(({ input, ease }, index) => ({
      index,
      input,
      runs: Array.from({ length: repeat }, () => ({ scores: scoresAt(ease - drop) })),
    }));

  function failures(trials, drop) {
    const failed = Array.from({ length: trials }, (_, trial) => {
      const results = resultsOf(cases, 1);
      writeBaseline(file, baselineOf({ name: "before", workflow: "noisy", results }, undefined));
      const reordered = cases.toReversed();
      const earlier = readEarlier(file, reordered, undefined);
      return compare(resultsOf(reordered, 1 + (trial % 2), drop), earlier).worse;
    });
    return failed.filter(Boolean).length / trials;
  }
  expect(failures(300, 0)).toBeLessThanOrEqual(0.05);
  expect(failures(20, 0.3)).toBeGreaterThanOrEqual(0.9);
});
