// A worker's host. Each call notes its worker's pid in the file `calls`, and hangs while a file
// named `hang` exists at its start.
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

async function run({ value }, { address, signal }) {
  const hangs = existsSync("hang");
  appendFileSync("calls", `${address} ${process.pid}\n`);
  if (hangs) await sleep(600_000, undefined, { signal });
  return value;
}

export default { tools: { get: { repeatable: true, run }, send: { run } } };
