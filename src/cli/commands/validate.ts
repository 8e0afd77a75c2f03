import type { Command } from "commander";
import {
  completeHost,
  configFileOf,
  type KnownSetup,
  knownHostOf,
} from "../../adapters/known-host.js";
import {
  formatDiagnostic,
  type QuotedDiagnostic,
  sortDiagnostics,
  withoutSource,
} from "../../base/diagnostic.js";
import { plural } from "../../base/wording.js";
import { analyseFile } from "../../check/analyse.js";
import type { KnownHost } from "../../check/known-host.js";
import { findWorkflowFiles } from "../../load/find-workflows.js";
import { EXIT, print, printJson } from "../output.js";

interface Flags {
  strict?: boolean;
  json?: boolean;
  connect?: boolean;
  config?: string;
  host?: string;
}

/** Starts the MCP servers and loads the host module, only to ask what they have. */
async function connect(setup: KnownSetup, { host }: Flags): Promise<KnownHost> {
  const { openHost } = await import("../host.js");
  const { importHost } = await import("../import-host.js");
  const open = await openHost({ host, config: setup.configFile }, { defaultWorkspace: "." });
  try {
    return completeHost(setup, open, host === undefined ? {} : await importHost(host));
  } finally {
    await open.close();
  }
}

async function diagnosticsOf(files: string[], flags: Flags): Promise<QuotedDiagnostic[]> {
  const connects = flags.connect || flags.host !== undefined;
  /** By config file. One with mistakes has no host. */
  const hosts = new Map<string | undefined, KnownHost | undefined>();
  const found: QuotedDiagnostic[][] = [];
  for (const file of files) {
    const config = configFileOf(file, { config: flags.config });
    if (!hosts.has(config)) {
      const setup = knownHostOf(file, { config });
      found.push(setup.diagnostics);
      if (setup.diagnostics.length > 0) hosts.set(config, undefined);
      else hosts.set(config, connects ? await connect(setup, flags) : setup.host);
    }
    found.push(analyseFile(file, hosts.get(config)).diagnostics);
  }
  return sortDiagnostics(found.flat());
}

async function validate(paths: string[], flags: Flags): Promise<void> {
  const { strict, json } = flags;
  const files = findWorkflowFiles(paths);
  const diagnostics = await diagnosticsOf(files, flags);
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  // That warning tells how a sound agent file differs from its use elsewhere, so it is no mistake.
  const failsStrict = diagnostics.some(({ code }) => code !== "default-tools");
  if (errors > 0 || (strict && failsStrict)) process.exitCode = EXIT.invalid;
  if (json) return printJson({ diagnostics: diagnostics.map(withoutSource) });
  for (const diagnostic of diagnostics) print(formatDiagnostic(diagnostic));
  const found =
    diagnostics.length === 0
      ? "no problems"
      : `${plural(errors, "error")}, ${plural(warnings, "warning")}`;
  print(`${plural(files.length, "file")} checked: ${found}.`);
}

export function register(program: Command): void {
  program
    .command("validate")
    .description("find mistakes in workflows without running them")
    .argument("<path...>", "workflow files, or folders to search")
    .option("--config <file>", "the config to use instead of docket.config.yaml")
    .option(
      "--connect",
      "start the MCP servers, and check against all the tools that a run would have",
    )
    .option("--host <module>", "with this host's tools too; implies --connect")
    .option("--strict", "fail on warnings too")
    .option("--json", "print { diagnostics }")
    .action(validate);
}
