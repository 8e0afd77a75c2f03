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
    // By 4,000 runs every cache is full. From there, 200 bytes kept for each run would show.
    const held = JSON.parse(stdout);
    expect(held.at(-1) - held[3]).toBeLessThan(200 * 6000);
  },
  900_000,
);
