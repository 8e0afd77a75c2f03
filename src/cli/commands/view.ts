import { once } from "node:events";
import type { Command } from "commander";
import { DocketError } from "../../base/errors.js";
import { quote } from "../../base/wording.js";
import type { RunSource } from "../../viewer/source.js";
import { withJournal } from "../home.js";
import { addHostFlags, type HostFlags } from "../host.js";
import { JournalSource } from "../journal-source.js";
import { inform, print } from "../output.js";
import { checkTemporalFlags, prepareTemporal, type TemporalFlags } from "../temporal.js";

interface Flags extends HostFlags, TemporalFlags {
  port?: string;
}

function readPort(written = "0"): number {
  if (/^\d+$/.test(written) && Number(written) <= 65_535) return Number(written);
  throw new DocketError(
    "invalid_usage",
    `--port takes a number from 0 to 65535, but got ${quote(written)}.`,
  );
}

/** Until Ctrl-C. */
async function serve(source: RunSource, place: string, flags: Flags): Promise<void> {
  const { startViewer } = await import("../../viewer/server.js");
  // Runs that cannot be read are reported here, and not only on the page.
  await source.list();
  const viewer = await startViewer(source, readPort(flags.port));
  const stopped = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
  print(viewer.url);
  inform(`Showing the runs in ${place}. Ctrl-C stops the viewer.`);
  await stopped;
  viewer.close();
}

async function viewTemporal(flags: Flags): Promise<void> {
  checkTemporalFlags(flags, ["model", "judge"]);
  prepareTemporal();
  const { withClient } = await import("../../temporal/connection.js");
  const { TemporalSource } = await import("../../temporal/source.js");
  await withClient(undefined, (client) =>
    serve(new TemporalSource(client), `Temporal's namespace ${client.options.namespace}`, flags),
  );
}

function view(flags: Flags): Promise<void> {
  if (flags.temporal) return viewTemporal(flags);
  return withJournal(async (journal) => {
    const source = new JournalSource(journal, flags);
    await serve(source, journal.directory, flags);
    await source.close();
  });
}

export function register(program: Command): void {
  const command = program
    .command("view")
    .description("watch runs and answer their questions in a browser")
    .option("--port <number>", "the port on 127.0.0.1 (default: any that is free)")
    .option("--temporal", "show the runs on Temporal");
  addHostFlags(command).action(view);
}
