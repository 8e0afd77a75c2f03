// Stores and run services on a journal that last for one test.
import { onTestFinished } from "vitest";
import { openStore } from "../../src/index.js";
import { openRuns } from "../../src/runs/index.js";
import { folder } from "../support/cli.js";

export function storeIn(directory = folder()) {
  const store = openStore(directory);
  onTestFinished(() => store.close());
  return store;
}

export async function open(host, { directory = folder(), ...options } = {}) {
  const runs = await openRuns({ store: storeIn(directory), host, ...options });
  onTestFinished(() => runs.close());
  return runs;
}
