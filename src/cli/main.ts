#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { adoptWarnings, EXIT, printJson, reportError, reserveStdout } from "./output.js";

/** In the order of the help. Each has a file in commands/ that exports `register(program)`. */
const COMMANDS = [
  "init",
  "validate",
  "plan",
  "run",
  "resume",
  "terminate",
  "batch",
  "test",
  "explore",
  "eval",
  "learn",
  "record",
  "runs",
  "show",
  "view",
  "serve",
  "prune",
  "graph",
  "types",
  "import",
  "lsp",
  "mcp",
  "worker",
];

const { version, description } = createRequire(import.meta.url)("../../package.json");
const program = new Command("docket").description(description).version(version).exitOverride();

// `docket ... | head` closes the pipe early, which is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

const json = process.argv.includes("--json");
if (json) reserveStdout();
adoptWarnings();

try {
  // Loading only the command that was asked for keeps start-up quick.
  const asked = COMMANDS.filter((name) => name === process.argv[2]);
  for (const name of asked.length > 0 ? asked : COMMANDS) {
    const { register } = await import(`./commands/${name}.js`);
    register(program);
  }
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) reportError(error, json);
  else if (error.exitCode !== 0) {
    // Commander has already told stderr.
    const message = error.message.replace(/^error: /, "");
    if (json) printJson({ error: { code: "invalid_usage", message } });
    process.exitCode = EXIT.invalid;
  }
}

// A host module may leave sockets or timers open. The command is over once its output has drained.
process.stdout.write("", () => process.stderr.write("", () => process.exit()));
