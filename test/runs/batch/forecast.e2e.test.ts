import { expect, test } from "vitest";
import { Random } from "../../../src/base/random.js";
import { forecastSum, sum } from "../../../src/base/statistics.js";

const TRIALS = 200;
const ROWS = 1000;

const normal = (random) =>
  Math.sqrt(-2 * Math.log(1 - random.fraction())) * Math.cos(2 * Math.PI * random.fraction());

const COSTS = {
  "log-normal, σ = 1": (random) => Math.exp(normal(random)),
  "log-normal, σ = 1.5": (random) => Math.exp(1.5 * normal(random)),
  "Pareto, α = 1.5": (random) => (1 - random.fraction()) ** (-1 / 1.5),
  "one row in 20 costs 20 times as much": (random) => (random.chance(0.05) ? 20 : 1),
  "one row in 100 costs 50 times as much": (random) => (random.chance(0.01) ? 50 : 1),
};

test.each(Object.keys(COSTS).flatMap((name) => [10, 30].map((size) => [name, size])))(
  "the forecast's interval holds the true cost in nine trials of ten: %s, a sample of %i",
  (name, size) => {
    const random = new Random(size);
    let held = 0;
    for (let trial = 0; trial < TRIALS; trial++) {
      const costs = Array.from({ length: ROWS }, () => COSTS[name](random));
      const [low, high] = forecastSum(costs.slice(0, size), ROWS - size).interval;
      const rest = sum(costs.slice(size));
      held += Number(low <= rest && rest <= high);
    }
    expect(held / TRIALS).toBeGreaterThanOrEqual(0.9);
  },
);

test("the interval narrows as the sample grows, and is a point when nothing is left", () => {
  const highAt = (size) => forecastSum(Array(size).fill(1), 10_000).interval[1] / 10_000;
  expect(highAt(30)).toBeLessThan(2.2);
  expect(highAt(200)).toBeLessThan(1.2);
  expect(forecastSum([1, 2], 0)).toEqual({ sum: 0, interval: [0, 0] });
});
