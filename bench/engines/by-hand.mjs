// The floor: plain loops. When durable, they append each result to a file and sync it, once for
// all the results that are ready together. Nothing could be resumed from that file.
import { fsyncSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { mapLimited } from "./map-limited.mjs";

function openLog(directory) {
  if (!directory) return (value) => value;
  const file = openSync(join(directory, "log"), "a");
  let lines = "";
  let flushed;
  return async (value) => {
    lines += `${JSON.stringify(value)}\n`;
    flushed ??= setImmediate().then(() => {
      writeSync(file, lines);
      fsyncSync(file);
      lines = "";
      flushed = undefined;
    });
    await flushed;
    return value;
  };
}

export function chain({ steps, call, directory }) {
  const keep = openLog(directory);
  return async (input) => {
    let { n, documents } = await keep(input);
    for (let step = 0; step < steps; step++) n = await keep(await call(n));
    return { n, documents: documents.length };
  };
}

export function fanOut({ concurrency, call, directory }) {
  const keep = openLog(directory);
  return async (input) => {
    const { items } = await keep(input);
    return mapLimited(items, concurrency, async (item) => keep(await call(item)));
  };
}

export async function vendorReview({ directory }) {
  const { review, STEPS } = await import("../vendor-review/steps.mjs");
  if (!directory) return (input) => review(STEPS, input);
  const keep = openLog(directory);
  const steps = Object.fromEntries(
    Object.entries(STEPS).map(([name, step]) => [name, async (state) => keep(await step(state))]),
  );
  return async (input) => review(steps, await keep(input));
}

export function questions({ call, directory }) {
  const keep = openLog(directory);
  return () => async (_index, n) => keep(await call(await keep(n)));
}
