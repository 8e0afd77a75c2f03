import { describe, expect, test } from "vitest";
import { casesNeeded, mcNemar, wilson } from "../../src/evaluation/statistics.js";
import { evaluate } from "../../src/testing.js";
import { choice, judgeNode, TOPIC, workflowOf, yesNo } from "./judges.js";

const near = (value) => expect.closeTo(value, 4);
const times = (count, value) => Array.from({ length: count }, () => value);

/** Each row is what is expected, then the answer. No answer is an error. */
async function scoresOf(node, rows, options = {}) {
  const [id] = Object.keys(node.out.properties);
  const cases = rows.map(([expected], index) => ({ text: String(index), expected }));
  const judge = async ({ state }) => ({ answers: { [id]: rows[state.text][1] } });
  const workflow = await workflowOf([node]);
  return (await evaluate(workflow, "triage", cases, { host: { judge }, ...options })).questions[id];
}

const POLITE = judgeNode({ polite: yesNo() });
const noul = (probability) => ({ type: "noul", noul: probability });

test.each([
  [81, 263, 0.2553, 0.3662],
  [15, 148, 0.0624, 0.1605],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
  [10, 10, 0.7225, 1],
])("Wilson's interval for %i of %i", (right, count, low, high) => {
  expect(wilson(right / count, count)).toEqual([near(low), near(high)]);
});

test("McNemar's test is the two-sided binomial tail, for any number of cases", () => {
  expect(mcNemar(0, 0)).toBe(1);
  expect(mcNemar(6, 0)).toBeCloseTo(2 / 64, 10);
  expect(mcNemar(2, 8)).toBeCloseTo((2 * (1 + 10 + 45)) / 1024, 10);
  expect(mcNemar(5, 5)).toBe(1);
  // The normal approximation with continuity correction: z = 199 / 100.
  expect(mcNemar(5100, 4900)).toBeCloseTo(0.0466, 3);
});

test("a two by two table gives the kappa and F1 that are worked out on paper", async () => {
  const scores = await scoresOf(POLITE, [
    ...times(20, [true, noul(1)]),
    ...times(5, [true, noul(0)]),
    ...times(10, [false, noul(1)]),
    ...times(15, [false, noul(0)]),
  ]);
  expect(scores).toMatchObject({
    accuracy: 0.7,
    kappa: near((0.7 - 0.5) / (1 - 0.5)),
    macroF1: near((40 / 55 + 30 / 45) / 2),
    labels: {
      true: { precision: near(20 / 30), recall: 0.8, f1: near(40 / 55), support: 25 },
      false: { precision: 0.75, recall: 0.6, f1: near(30 / 45), support: 25 },
    },
    confusion: { true: { true: 20, false: 5 }, false: { true: 10, false: 15 } },
  });
});

test("the Brier score and the calibration error of yes or no", async () => {
  const scores = await scoresOf(POLITE, [
    [false, noul(0.1)],
    [true, noul(0.9)],
    [true, noul(0.8)],
    [true, noul(0.3)],
  ]);
  expect(scores.brier).toBeCloseTo((0.01 + 0.01 + 0.04 + 0.49) / 4, 10);
  expect(scores.calibrationError).toBeCloseTo((2 * 0.1 + 0.2 + 0.7) / 4, 10);
  expect(scores.reliability.map(({ count }) => count)).toEqual([1, 1, 2]);
});

test("the Brier score of a choice sums over its options", async () => {
  const scores = await scoresOf(TOPIC, [
    ["refund", choice("refund", 0.8)],
    ["other", choice("refund", 0.6)],
  ]);
  expect(scores.brier).toBeCloseTo((0.04 + 0.01 + 0.01 + (0.36 + 0.04 + 0.64)) / 2, 10);
});

test("macro F1 leaves out a label that is neither expected nor given", async () => {
  const scores = await scoresOf(TOPIC, [
    ["refund", choice("refund", 1)],
    ["refund", choice("other", 1)],
  ]);
  expect(scores.macroF1).toBeCloseTo((2 / 3 + 0) / 2, 10);
  expect(scores.labels.other).toEqual({ precision: 0, recall: null, f1: 0, support: 0 });
});

test("kappa is null where there is only one label", async () => {
  expect((await scoresOf(POLITE, times(3, [true, noul(1)]))).kappa).toBeNull();
});

test("an error stays in the total, and is neither a wrong answer nor decided", async () => {
  const scores = await scoresOf(POLITE, [[true, noul(1)], [true]]);
  expect(scores).toMatchObject({ total: 2, correct: 1, accuracy: 0.5, brier: 0, wrong: [] });
  expect(scores.labels.true).toMatchObject({ precision: 1, recall: 0.5 });
  expect(scores.thresholds[0]).toMatchObject({ below: 0, decided: 0.5, accuracy: 1 });
});

test("wrong answers come most confident first", async () => {
  const scores = await scoresOf(POLITE, [
    [true, noul(0.4)],
    [true, noul(0.05)],
    [false, noul(0.8)],
  ]);
  expect(scores.wrong.map(({ index, confidence }) => [index, confidence])).toEqual([
    [1, 0.9],
    [2, 0.6],
    [0, 0.2],
  ]);
});

describe("thresholds", () => {
  const sure = [true, noul(0.95)];
  const recommended = async (rows, options = {}) =>
    (await scoresOf(POLITE, rows, { targetAccuracy: 0.95, ...options })).recommendation;

  test("a level decides the cases whose confidence is at least that", async () => {
    const { thresholds } = await scoresOf(POLITE, [sure, sure, sure, [false, noul(0.8)]]);
    const at = (level) => thresholds.find(({ below }) => below === level);
    expect(at(0.6)).toMatchObject({ decided: 1, accuracy: 0.75 });
    expect(at(0.65)).toMatchObject({ decided: 0.75, accuracy: 1 });
    expect(at(0.95)).toMatchObject({ decided: 0, accuracy: null });
  });

  test("the recommendation is the lowest whose interval clears the target", async () => {
    const rows = [
      ...times(100, sure),
      ...times(20, [true, noul(0.85)]),
      ...times(30, [false, noul(0.6)]),
    ];
    expect(await recommended(rows)).toMatchObject({ outcome: "reached", below: 0.7, decided: 0.8 });
  });

  test("it takes 73 right answers to show 95%, and repeats are not more of them", async () => {
    expect(casesNeeded(0.95)).toBe(73);
    expect(await recommended(times(73, sure))).toMatchObject({ outcome: "reached", below: 0 });
    expect(await recommended(times(72, sure), { repeat: 2 })).toEqual({
      target: 0.95,
      outcome: "too-few-cases",
      below: null,
      needed: 73,
    });
  });

  test("a judge that is confidently wrong cannot reach the target", async () => {
    const rows = [...times(50, sure), ...times(50, [false, noul(0.95)])];
    expect(await recommended(rows)).toMatchObject({ outcome: "out-of-reach", below: null });
  });
});
