// The viewer's search: the runs in whose id, workflow, status, tags, error or input each word is.

import { setImmediate } from "node:timers/promises";
import type { Json } from "../base/json.js";
import { folded } from "../base/printable.js";
import type { RunSummary } from "../journal/listing.js";
import type { Runs } from "../runs/runs.js";

const LONGEST_INPUT = 4000;
const MOST_CACHED = 5000;

function textOf(value: Json): string {
  if (typeof value !== "object" || value === null) return String(value);
  return Object.values(value).map(textOf).join("\n");
}

export class Search {
  /** An input never changes, and the page repeats its search. */
  readonly #inputs = new Map<string, string>();

  constructor(private readonly runs: Runs) {}

  async matches(run: RunSummary, search: string): Promise<boolean> {
    const { runId, workflow, status, tags = [], error } = run;
    const summary = folded(
      [runId, workflow, status, ...tags, error?.code, error?.message].join("\n"),
    );
    const missing = folded(search)
      .split(/\s+/)
      .filter((word) => !summary.includes(word));
    if (missing.length === 0) return true;
    const input = await this.#inputOf(run);
    return missing.every((word) => input.includes(word));
  }

  async #inputOf({ runId, startedAt }: RunSummary): Promise<string> {
    const key = `${startedAt} ${runId}`;
    const known = this.#inputs.get(key);
    if (known !== undefined) return known;
    await setImmediate();
    const { input } = await this.runs.get(runId);
    const text = folded(textOf(input).slice(0, LONGEST_INPUT));
    if (this.#inputs.size >= MOST_CACHED) this.#inputs.clear();
    this.#inputs.set(key, text);
    return text;
  }
}
