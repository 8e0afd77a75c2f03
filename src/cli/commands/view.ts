import type { Command } from "commander";
import { addHostFlags } from "../host.js";
import { type ListenFlags, listen, readPort } from "../listening.js";
import { checkTemporalFlags } from "../temporal.js";

function view(flags: ListenFlags & { by?: string }): Promise<void> {
  checkTemporalFlags(flags, ["model", "judge"]);
  return listen(flags, {
    port: readPort(flags.port),
    by: flags.by?.trim() || undefined,
    recover: false,
    announce: (place) => `Showing the runs in ${place}. Ctrl-C stops the viewer.`,
  });
}

export function register(program: Command): void {
  const command = program
    .command("view")
    .description("watch runs and answer their questions in a browser")
    .option("--port <number>", "the port on 127.0.0.1 (default: any that is free)")
    .option("--by <name>", "who gives the answers")
    .option("--temporal", "show the runs on Temporal")
    .option("--files <folder>", "the folder of files that is shared with the workers");
  addHostFlags(command).action(view);
}
