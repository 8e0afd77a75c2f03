// A row's run is named after what the row holds, and not where it stands. So rows may be added,
// removed and sorted, and only a row that has changed is run again.
import { createHash } from "node:crypto";
import { DocketError } from "../../base/errors.js";
import { canonicalJson, type Json } from "../../base/json.js";
import { quote } from "../../base/wording.js";

/** It leaves room for the hash in a run's id. */
const NAME = /^[^\p{Cc}\p{Cs}]{1,150}$/u;
const HASH_LENGTH = 16;
const SUFFIX = new RegExp(`^-[0-9a-f]{${HASH_LENGTH}}$`);

export function checkBatchName(name: string): void {
  if (NAME.test(name)) return;
  const message = `${quote(name)} cannot be a batch's name. Give 1 to 150 printable characters.`;
  throw new DocketError("invalid_usage", message);
}

/** Stored batches are found again by it, so it may not change. */
export function runIdOf(name: string, identity: Json): string {
  const hash = createHash("sha256").update(canonicalJson([name, identity]));
  return `${name}-${hash.digest("hex").slice(0, HASH_LENGTH)}`;
}

/** Equal inputs each get a run of their own. */
export function runIdsOf(name: string, workflow: string, inputs: readonly Json[]): string[] {
  const seen = new Map<string, number>();
  return inputs.map((input) => {
    const first = runIdOf(name, [workflow, input]);
    const earlier = seen.get(first) ?? 0;
    seen.set(first, earlier + 1);
    return earlier === 0 ? first : runIdOf(name, [first, earlier]);
  });
}

/** A run that somebody merely tagged with the same word is not the batch's. */
export function isRunOf(name: string, runId: string): boolean {
  return runId.startsWith(name) && SUFFIX.test(runId.slice(name.length));
}
