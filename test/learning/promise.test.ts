// The promise by simulation. Each world has a known chance of agreement at each sureness.
import { expect, test } from "vitest";
import { Random } from "../../src/base/random.js";
import {
  answersNeeded,
  calibrate,
  intervalOf,
  planThresholds,
} from "../../src/learning/calibration.js";

const WORLDS = {
  "errors grow as sureness falls": (sureness) => 1 - 0.4 * (1 - sureness) ** 2,
  "it is just under the target everywhere": () => 0.949,
  "the surest answers are the worst": (sureness) => (sureness > 0.9 ? 0.8 : 0.97),
};

function trueAgreement(world, threshold) {
  const points = Array.from(
    { length: 500 },
    (_, at) => threshold + ((1 - threshold) * (at + 0.5)) / 500,
  );
  return points.reduce((total, point) => total + world(point), 0) / points.length;
}

test.each(Object.entries(WORLDS))(
  "at most 5% of 1,000 calibrations miss the target when %s",
  (name, world) => {
    const random = new Random(7);
    const sample = (count) =>
      Array.from({ length: count }, () => {
        const sureness = random.fraction();
        return { sureness, agrees: random.chance(world(sureness)) };
      });
    const thresholds = Array.from({ length: 1000 }, () =>
      calibrate(planThresholds(sample(40), 300, 0.95), sample(300), 0.95),
    ).filter((threshold) => threshold !== undefined);
    const missed = thresholds.filter((threshold) => trueAgreement(world, threshold) < 0.95);
    expect(missed.length).toBeLessThanOrEqual(50);
    // Never promising would also never miss.
    if (name.startsWith("errors")) expect(thresholds.length).toBeGreaterThan(150);
  },
);

test("the bounds are Clopper and Pearson's", () => {
  expect([answersNeeded(0.95), answersNeeded(0.99)]).toEqual([59, 299]);
  expect(intervalOf({ answered: 59, agreed: 59 })[0]).toBeCloseTo(0.05 ** (1 / 59), 5);
  expect(intervalOf({ answered: 10, agreed: 0 })).toEqual([0, expect.closeTo(1 - 0.05 ** 0.1, 5)]);
});
