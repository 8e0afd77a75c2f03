import { expect, onTestFinished, test, vi } from "vitest";
import { code, header, open } from "./stored.js";

// A full ext4 disk, on which only root can still write.
vi.mock("node:fs", async (original) => ({
  ...(await original()),
  statfsSync: () => ({ bsize: 4096, blocks: 1_000_000, bfree: 50_000, bavail: 0 }),
}));

test.runIf(process.geteuid)("the blocks that a disk keeps for root are room for root only", () => {
  const user = vi.spyOn(process, "geteuid").mockReturnValue(1000);
  onTestFinished(() => user.mockRestore());
  const store = open();
  const large = { ...header("large"), input: { text: "x".repeat(100_000) } };
  expect(() => store.create(large)).toThrow(code("store_full"));
  user.mockReturnValue(0);
  store.create(large).close();
  expect(store.list()).toMatchObject([{ runId: "large" }]);
});
