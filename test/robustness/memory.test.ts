import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, ROOT } from "../support/cli.js";
import { runCapped } from "./capped.js";

const SCRIPT = join(ROOT, "test/robustness/many-runs.mjs");

test.each([
  ["runs of one workflow", "memory"],
  ["runs with a store", "store"],
  ["workflows, each parsed and run", "distinct"],
])(
  "10,000 %s leave the memory flat",
  async (_, mode) => {
    const { stdout, stderr } = await runCapped([SCRIPT, mode], { cwd: folder(), heapMB: 128 });
    // Nor is there a warning about listeners.
    expect(stderr).toBe("");
    // A cache fills and starts again within 3,500 runs, so the low points of two such stretches are
    // compared. 200 bytes kept for each run would show.
    const held = JSON.parse(stdout);
    const [earlier, later] = [held.slice(-14, -7), held.slice(-7)];
    expect(Math.min(...later) - Math.min(...earlier)).toBeLessThan(200 * 3500);
  },
  900_000,
);
