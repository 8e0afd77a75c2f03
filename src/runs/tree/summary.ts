// A run's tree as plain data, for `docket show --json`.
import { durationOf, modelOf } from "./describe.js";
import type { Entry } from "./entry.js";

export function summarize(entry: Entry, now: number): object {
  const { address, kind, label, status, agent, tools, source, retries, route, count } = entry;
  const { verdict, reasons, error, rejected, caught, learned, spent, children } = entry;
  return {
    ...{ address, kind, label, status, agent, model: modelOf(entry) || undefined, tools },
    ...{ source, learned, retries, route, count, verdict, reasons, error, rejected, caught },
    usage: spent,
    startMs: entry.start,
    durationMs: durationOf(entry, now),
    children: children.map((child) => summarize(child, now)),
  };
}
