import { dirname } from "node:path";
import type { Command } from "commander";
import { readConfig } from "../../adapters/config.js";
import { findConfig } from "../../adapters/config-names.js";
import { readEnvironment } from "../../adapters/dotenv.js";
import { DocketError } from "../../base/errors.js";
import { didYouMean, listOf, quote } from "../../base/wording.js";
import type { Workflow } from "../../language/workflow.js";
import { loadWorkflows } from "../../mcp/workflows.js";
import { hostResponder } from "../../runtime/host-responder.js";
import { DEFAULT_LIMITS, type Limits } from "../../server/limits.js";
import { checkAddress, readTokens, type Token } from "../../server/tokens.js";
import { workspaceOf } from "../home.js";
import { addHostFlags, loadDotenv, modelsOf, openRunHost } from "../host.js";
import { type ListenFlags, listen, readPort } from "../listening.js";
import { inform, reserveStdout } from "../output.js";
import { checkTemporalFlags } from "../temporal.js";

interface Flags extends ListenFlags {
  listen?: string;
}

const warn = (message: string): void => inform(`warning: ${message}`);

function checkNames(workflows: Workflow[]): void {
  for (const workflow of workflows) {
    const first = workflows.find(({ name }) => name === workflow.name) as Workflow;
    if (first === workflow) continue;
    const message = `${first.file} and ${workflow.file} are both named ${quote(workflow.name)}. A route needs one workflow.`;
    throw new DocketError("invalid_usage", message);
  }
}

function readSettings(flags: Flags, workflows: Workflow[]): { tokens: Token[]; limits: Limits } {
  const file =
    flags.config ?? findConfig([".", ...workflows.map(({ file = "." }) => dirname(file))]);
  const { tokens: written = {}, limits } = (file !== undefined && readConfig(file).serve) || {};
  const tokens = readTokens(written, readEnvironment([dirname(file ?? "."), "."]), warn);
  const served = workflows.map(({ name }) => name);
  for (const token of tokens) {
    for (const name of token.workflows?.filter((it) => !served.includes(it)) ?? []) {
      warn(
        `The token ${quote(token.name)} names the workflow ${quote(name)}, which is not served.${didYouMean(name, served)}`,
      );
    }
  }
  return { tokens, limits: { ...DEFAULT_LIMITS, ...limits } };
}

/** A missing tool or model is the operator's to fix now, and not a caller's to find later. */
async function checkHosts(flags: Flags, workflows: Workflow[]): Promise<void> {
  for (const { definition } of workflows) {
    const { host, environment } = await openRunHost(flags, {
      definition,
      defaultWorkspace: workspaceOf("unused"),
    });
    try {
      hostResponder(host, environment).check(definition, modelsOf(flags));
    } finally {
      await host.close();
    }
  }
}

async function serve(paths: string[], flags: Flags): Promise<void> {
  // The config holds the tokens, also where the workers have the host.
  const { config, ...others } = flags;
  checkTemporalFlags(others);
  reserveStdout();
  const port = readPort(flags.port);
  const workflows = await loadWorkflows(paths);
  checkNames(workflows);
  const { tokens, limits } = readSettings(flags, workflows);
  checkAddress(flags.listen, tokens);
  if (flags.host !== undefined) loadDotenv(flags, workflows[0]?.definition);
  if (!flags.temporal) await checkHosts(flags, workflows);
  const names = listOf(
    workflows.map(({ name }) => quote(name)),
    "and",
  );
  const callers =
    tokens.length === 0 ? "There are no tokens, so any program on this machine may call it. " : "";
  await listen(flags, {
    ...{ workflows, tokens, limits, port, address: flags.listen, models: modelsOf(flags) },
    recover: true,
    announce: (place) => `Serving ${names}, with the runs in ${place}. ${callers}Ctrl-C stops it.`,
  });
}

export function register(program: Command): void {
  const command = program
    .command("serve")
    .description("serve workflows over HTTP, with the viewer")
    .argument("<path...>", "workflow files, or folders that hold them")
    .option("--port <number>", "the port (default: any that is free)")
    .option(
      "--listen <address>",
      "the address; other than loopback, it needs tokens (default: 127.0.0.1)",
    )
    .option("--temporal", "keep the runs on Temporal")
    .option("--task-queue <name>", "the task queue of the workers, with --temporal")
    .option("--files <folder>", "the folder of files that is shared with the workers");
  addHostFlags(command).action(serve);
}
