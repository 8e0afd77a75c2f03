import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { Random } from "../../src/base/random.js";
import { meanInterval, studentT } from "../../src/base/statistics.js";
import { compareScores } from "../../src/evaluation/gate.js";
import { chanceOfDrop, holm } from "../../src/evaluation/statistics.js";
import { evaluate } from "../../src/testing.js";
import { folder } from "../support/cli.js";
import { recording, TOPIC, workflowOf } from "./judges.js";

describe("the formulas", () => {
  test("McNemar's and the permutation test give the chances that counting does", () => {
    expect(chanceOfDrop([-1, -1, -1, -1, -1, 0, 0])).toBeCloseTo(1 / 32, 12);
    expect(chanceOfDrop([-1, -1, -1, -1, -1, 1])).toBeCloseTo(7 / 64, 12);
    // Of the eight sums of ±3, ±2 and ±1, two are -4 or less.
    expect(chanceOfDrop([-3, -2, 1])).toBe(2 / 8);
    expect(chanceOfDrop([0, 0])).toBe(1);
  });

  test("sampled permutations come near the exact chance, in any order of the cases", () => {
    const signs = [...Array(26).fill(-1), ...Array(14).fill(1)];
    const blurred = signs.map((sign, at) => sign * (1 + at * 1e-11));
    expect(chanceOfDrop(blurred)).toBeCloseTo(chanceOfDrop(signs), 2);
    expect(chanceOfDrop(blurred.toReversed())).toBe(chanceOfDrop(blurred));
  });

  test("Holm's correction, and Student's interval", () => {
    expect(holm([0.04, 0.01, 0.03, 0.5])).toEqual([0.09, 0.04, 0.09, 0.5]);
    expect([5, 10, 30].map((n) => studentT(n).toFixed(2))).toEqual(["2.57", "2.23", "2.04"]);
    expect(meanInterval([1, 2, 3]).map((end) => end.toFixed(3))).toEqual(["-0.484", "4.484"]);
  });
});

describe("by simulation, with 40 cases and five noisy scores", () => {
  // Cases differ in how hard they are, as real ones do.
  const SCORES = [
    (random, ease) => [random.chance(ease)],
    (random, ease) => [random.chance(ease), random.chance(ease), random.chance(ease)],
    (random, ease) => [Math.round(1 + 3 * ease + random.fraction())],
    (random, ease) => [ease + random.fraction() - 0.5],
    (random, ease) => [ease * -Math.log(1 - random.fraction())],
  ];

  function simulate(trials, drops = []) {
    const random = new Random(1);
    return Array.from({ length: trials }, () => {
      const eases = Array.from({ length: 40 }, () => 0.5 + random.fraction() / 2);
      const paired = SCORES.map((draw, at) => ({
        name: `score ${at}`,
        pairs: eases.map((ease) => ({
          before: draw(random, ease),
          now: draw(random, ease - (drops[at] ?? 0)),
        })),
      }));
      return compareScores("baseline", paired);
    });
  }
  const shareOf = (list, holds) => list.filter(holds).length / list.length;

  test("an unchanged workflow fails at most 5% of the time, and the intervals hold", () => {
    const comparisons = simulate(500);
    expect(shareOf(comparisons, ({ worse }) => worse)).toBeLessThanOrEqual(0.05);
    const changes = comparisons.flatMap(({ scores }) => Object.values(scores));
    expect(shareOf(changes, ({ interval: [a, b] }) => a <= 0 && b >= 0)).toBeGreaterThan(0.94);
  });

  test.each([
    ["a share", 1, [0, 0.25]],
    ["a number", 3, [0, 0, 0, 0.4]],
  ])("a real drop in %s is caught, and named", (_, at, drops) => {
    const caught = ({ scores }) => scores[`score ${at}`].worse;
    expect(shareOf(simulate(30, drops), caught)).toBeGreaterThanOrEqual(0.9);
  });
});

describe("a judge's baseline", () => {
  const CASES = Array.from({ length: 20 }, (_, at) => ({ text: `text ${at}`, expected: "refund" }));
  const wrongBelow = (count) =>
    recording(({ state }) => ({
      value: { topic: Number(state.text.slice(5)) < count ? "other" : "refund" },
    }));
  const judge = async (options, cases = CASES) =>
    evaluate(await workflowOf([TOPIC]), "triage", cases, options);

  async function saved() {
    const file = join(folder({}), "baseline.json");
    await judge({ host: wrongBelow(2), save: file });
    return file;
  }

  test("passes wrong answers within chance, and fails a drop beyond it", async () => {
    const gate = { against: await saved(), noWorse: true };
    const same = await judge({ ...gate, host: wrongBelow(4) }, CASES.toReversed());
    expect(same).toMatchObject({ passed: true, comparison: { worse: false } });
    const worse = await judge({ ...gate, host: wrongBelow(7), repeat: 2 });
    expect(worse.passed).toBe(false);
    expect(worse.comparison.scores.topic).toMatchObject({ paired: 20, difference: -0.25 });
    expect(worse.comparison.scores.topic.pValue).toBeCloseTo(1 / 32, 12);
    expect(worse.questions.topic.comparison.broken).toHaveLength(5);
    expect((await judge({ ...gate, host: wrongBelow(4), minAccuracy: 0.9 })).passed).toBe(false);
  });

  test("holds no case's text, and is not replaced by errors or by worse scores", async () => {
    const file = await saved();
    const before = readFileSync(file, "utf8");
    expect(before).not.toContain("text 1");
    const gate = { save: file, against: file, noWorse: true };
    await judge({ ...gate, host: wrongBelow(9) });
    const down = recording(() => Promise.reject(new Error("HTTP 400")));
    expect(await judge({ ...gate, host: down })).toMatchObject({ passed: false, errors: 20 });
    expect(readFileSync(file, "utf8")).toBe(before);
  });

  test("of format 1 still opens", async () => {
    const against = fileURLToPath(new URL("fixtures/judge-baseline-1.json", import.meta.url));
    const { comparison } = await judge({ against, host: wrongBelow(0) });
    expect(comparison.scores.topic).toMatchObject({ paired: 20, before: 0.9, now: 1 });
  });

  test.each([
    ["cut short", (text) => text.slice(0, 300), "is damaged"],
    ["in conflict", (text) => `<<<<<<< HEAD\n${text}`, "merge conflict"],
    ["newer", (text) => text.replace('"format": 1', '"format": 2'), "Upgrade Docket"],
    ["misshapen", (text) => text.replace('["other"]', "7"), "cases.0.answers.0.topic must be"],
    ["something else", () => "[]", "is no baseline"],
    ["of other cases", (text) => text.replaceAll('"text":"', '"text":"x'), "none of these cases"],
    ["without answers", (text) => text.replace(/\["\w+"\]/g, "[]"), "has no answer"],
  ])("that is %s is refused before any call", async (_, change, message) => {
    const [against, host] = [await saved(), wrongBelow(0)];
    writeFileSync(against, change(readFileSync(against, "utf8")));
    await expect(judge({ against, noWorse: true, host })).rejects.toThrow(message);
    expect(host.requests).toEqual([]);
  });

  test("does not replace another file, and a gate needs one", async () => {
    const save = join(folder({ "cases.json": "[1]" }), "cases.json");
    await expect(judge({ save, host: wrongBelow(0) })).rejects.toThrow("is not replaced");
    await expect(judge({ noWorse: true, host: wrongBelow(0) })).rejects.toThrow("needs --against");
  });
});
