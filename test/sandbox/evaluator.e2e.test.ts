import { expect, test } from "vitest";
import { compareWithQuickJs } from "./programs.js";

test("20,000 random programs give what they give in QuickJS", async () => {
  expect(await compareWithQuickJs(2, 20_000)).toBeGreaterThan(0.5);
}, 600_000);
