import { Script } from "node:vm";
import { expect, test, vi } from "vitest";
import { withinTime } from "../../src/base/time-limit.js";
import { compileValidator } from "../../src/schema/validation.js";

test("work that was kept from running is tried again, and endless work is given up", () => {
  let tries = 0;
  function stallsOnce() {
    if (tries++ === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    return "done";
  }
  expect([withinTime(200, stallsOnce), tries]).toEqual(["done", 2]);
  expect(withinTime(20, () => /^(a+)+$/.test(`${"a".repeat(60)}!`))).toBeUndefined();
});

test("only texts that are long enough to be slow pay for a time limit, and get the same verdict", () => {
  const timed = vi.spyOn(Script.prototype, "runInContext");
  const check = compileValidator({ items: { pattern: "^[^@]+@[^@]+$" } });
  expect(check(["a@b", "no"])).toMatchObject([{ path: ["1"] }]);
  expect(timed).not.toHaveBeenCalled();
  expect(check([`${"a".repeat(2000)}@b`, "no"])).toMatchObject([{ path: ["1"] }]);
  expect(timed).toHaveBeenCalled();
  timed.mockClear();
  expect(compileValidator({ pattern: "^(.*)\\1$" })("ab".repeat(1000))).toEqual([]);
  expect(timed).toHaveBeenCalled();
  timed.mockRestore();
});
