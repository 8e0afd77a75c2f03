// What somebody who has not claimed a run may see and change of it, within one transaction.
import type { OpenQuestion } from "../protocol/outcome.js";
import type { Database } from "./database.js";
import { Files } from "./files.js";
import type { RunStanding } from "./listing.js";
import { Mailbox } from "./mailbox.js";
import { questionAt } from "./questions.js";

export interface PostingDesk {
  standing: RunStanding;
  mailbox: Pick<Mailbox, "read" | "at" | "post">;
  /** The question that is open at the address. */
  question(address: string): OpenQuestion | undefined;
  /** Has the run hold the files of an answer. */
  holdFiles(hashes: readonly string[]): void;
  /** Lets any run service go on with the run. */
  manage(): void;
}

export function postingDesk(database: Database, run: number, standing: RunStanding): PostingDesk {
  return {
    standing,
    mailbox: new Mailbox(database, run),
    question: (address) => questionAt(database, run, address),
    holdFiles: (hashes) => new Files(database).hold(run, hashes),
    manage: () => void database.run("UPDATE runs SET managed = 1 WHERE key = ?", run),
  };
}
