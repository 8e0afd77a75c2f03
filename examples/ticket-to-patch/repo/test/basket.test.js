import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/basket.js";

test("a small order pays for shipping", () => {
  assert.equal(total([{ price: 1200, quantity: 2 }]), 2895);
});

test("a large order ships free", () => {
  assert.equal(total([{ price: 3000, quantity: 2 }]), 6000);
});
