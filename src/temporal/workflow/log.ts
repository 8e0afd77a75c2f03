import { proxySinks } from "@temporalio/workflow";
import type { LogEntry } from "../protocol.js";

const { docket } = proxySinks<{ docket: { log(entry: LogEntry): void } }>();

/** Workers drop these entries. A replay of the history collects them, and so rebuilds the record. */
export function log(entry: LogEntry): void {
  docket.log(entry);
}
