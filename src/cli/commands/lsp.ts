import type { Command } from "commander";
import { reserveStdout } from "../output.js";

async function lsp(_flags: object, command: Command): Promise<void> {
  reserveStdout();
  const { createConnection } = await import("vscode-languageserver/node");
  const { serve } = await import("../../lsp/server.js");
  serve(createConnection(process.stdin, process.stdout), command.parent?.version() ?? "");
  // The connection ends the process, when the editor says so or goes away.
  await new Promise(() => {});
}

export function register(program: Command): void {
  program
    .command("lsp")
    .description("run the language server, for an editor")
    .option("--stdio", "talk on standard input and output, as it always does")
    .option("--clientProcessId <pid>", "stop when this process has ended")
    .action(lsp);
}
