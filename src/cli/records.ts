// Where the commands that look at a stored run get it from.
import type { Command } from "commander";
import type { RunRecord } from "../language/run-record.js";
import { withJournal } from "./home.js";
import { prepareTemporal, type TemporalFlags } from "./temporal.js";

/** The flags that say where runs are kept. */
export type RecordFlags = Pick<TemporalFlags, "temporal">;

export function addRecordFlags(command: Command): Command {
  return command.option("--temporal", "read the run from its history on Temporal");
}

async function readFromTemporal(name: string): Promise<RunRecord> {
  prepareTemporal();
  const { withClient } = await import("../temporal/connection.js");
  const history = await import("../temporal/history.js");
  return withClient(undefined, (client) => history.readRecord(client, name));
}

/** `name` is a run's id, the start of just one id, or `last`. */
export async function readRecord(name: string, flags: RecordFlags): Promise<RunRecord> {
  if (flags.temporal) return readFromTemporal(name);
  return withJournal((journal) => journal.read(journal.find(name)));
}
