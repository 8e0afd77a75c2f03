// Where the commands that look at a stored run get it from.
import type { Command } from "commander";
import { Journal } from "../journal/store.js";
import type { RunRecord } from "../language/run-record.js";
import { docketHome } from "./home.js";

/** The flags that say where runs are kept. The local journal needs none. */
export type RecordFlags = object;

export function addRecordFlags(command: Command): Command {
  return command;
}

/** `name` is a run's id, the start of just one id, or `last`. */
export async function readRecord(name: string, _flags: RecordFlags): Promise<RunRecord> {
  const journal = new Journal(docketHome());
  try {
    return journal.read(journal.find(name));
  } finally {
    journal.close();
  }
}
