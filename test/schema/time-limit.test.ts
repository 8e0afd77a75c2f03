import { expect, test } from "vitest";
import { withinTime } from "../../src/base/time-limit.js";

test("work that was kept from running is tried again, and endless work is given up", () => {
  let tries = 0;
  function stallsOnce() {
    if (tries++ === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    return "done";
  }
  expect([withinTime(200, stallsOnce), tries]).toEqual(["done", 2]);
  expect(withinTime(20, () => /^(a+)+$/.test(`${"a".repeat(60)}!`))).toBeUndefined();
});
