import type { Json } from "../base/json.js";
import type { RunSummary } from "../journal/store.js";
import type { RunSlice } from "./run-data.js";

/** What a person says about one open question. */
export type Decision = { runId: string; address: string } & ({ value: Json } | { retry: true });

/** Where the viewer's runs come from. A `DocketError` from any method is shown to the person. */
export interface RunSource {
  /** Newest first. */
  list(): Promise<RunSummary[]>;
  /** The events after `cursor`, which is 0 at first and then whatever the last slice gave. */
  read(runId: string, cursor: number): Promise<RunSlice>;
  /** Resolves once the decision is accepted, while the run goes on. */
  answer(decision: Decision): Promise<void>;
}
