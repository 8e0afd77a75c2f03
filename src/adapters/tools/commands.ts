// The commands that a config names, as tools. A caller may add arguments, and nothing else.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { constants } from "node:os";
import { milliseconds } from "../../base/duration.js";
import { DocketError, messageOf } from "../../base/errors.js";
import { type JsonObject, mapValues } from "../../base/json.js";
import { contentRedactor, type Environment, keysIn, namesKey } from "../../base/secrets.js";
import { quote } from "../../base/wording.js";
import { CallError } from "../../protocol/call-error.js";
import type { Tool } from "../../protocol/host.js";
import { expand } from "../variables.js";
import { cappedStream } from "./capped.js";
import { wordsOf } from "./command-line.js";
import { HAS_GROUPS, killOnExit, killTree } from "./processes.js";

export interface Command {
  run: string | string[];
  description?: string;
  /** A duration, such as `5m`. */
  timeout?: string;
  repeatable?: boolean;
  /** Whether a caller may add arguments. Default: true. */
  args?: boolean;
  /** Variables to add. Values may hold `${VAR}`. */
  env?: Record<string, string>;
}

export interface CommandOptions {
  /** The workspace. It is made on first use. */
  cwd: string;
  /** Default: `process.env`. */
  env?: Environment;
}

interface Launch {
  words: string[];
  cwd: string;
  env: Environment;
  redact(text: string): string;
  timeoutMs?: number;
  signal: AbortSignal;
}

interface ExitStatus {
  exitCode: number;
  stdout: string;
  stderr: string;
  timedOut: boolean;
}

/** How long output is awaited from a process that left the group and still holds the pipes. */
const DRAIN_MS = 1_000;

const ARGS: JsonObject = {
  type: "array",
  items: { type: "string" },
  description: "Arguments to add, one an item. No shell reads them, so do not quote them.",
};

async function execute({
  words,
  cwd,
  env,
  redact,
  timeoutMs,
  signal,
}: Launch): Promise<ExitStatus> {
  const [program = "", ...args] = words;
  mkdirSync(cwd, { recursive: true });
  const child = spawn(program, args, {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    detached: HAS_GROUPS,
    windowsHide: true,
  });
  const { pid } = child;
  if (pid === undefined) throw (await once(child, "error"))[0];

  const release = killOnExit(-pid);
  const [stdout, stderr] = [cappedStream(redact), cappedStream(redact)];
  child.stdout.setEncoding("utf8").on("data", stdout.add);
  child.stderr.setEncoding("utf8").on("data", stderr.add);
  const closed = once(child, "close");

  let timedOut = false;
  const kill = (): void => killTree(pid);
  const expire = (): void => {
    timedOut = true;
    kill();
  };
  const timer = timeoutMs === undefined ? undefined : setTimeout(expire, timeoutMs);
  signal.addEventListener("abort", kill);

  const [code, killedBy] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  clearTimeout(timer);
  signal.removeEventListener("abort", kill);
  // Whatever it left running in the background goes with it.
  if (HAS_GROUPS) kill();
  release();
  const drain = setTimeout(() => {
    child.stdout.destroy();
    child.stderr.destroy();
  }, DRAIN_MS);
  await closed;
  clearTimeout(drain);

  const exitCode = code ?? 128 + constants.signals[killedBy];
  return { exitCode, stdout: stdout.text(), stderr: stderr.text(), timedOut };
}

function commandTool(name: string, command: Command, options: CommandOptions): Tool {
  const owner = `The command ${quote(name)}`;
  const { run, timeout, repeatable = false } = command;
  const words = typeof run === "string" ? wordsOf(run, owner) : run;
  if (!words[0]) throw new DocketError("invalid_config", `${owner} names no program.`);
  const takesArgs = command.args ?? true;

  function environment(): Pick<Launch, "env" | "redact"> {
    const all = options.env ?? process.env;
    const own = mapValues(command.env ?? {}, (value) => expand(value, all, owner, {}));
    const inherited = Object.entries(all).filter(([variable]) => !namesKey(variable));
    // A command can still find a key elsewhere, in `.env` for one.
    const redact = contentRedactor(keysIn(own), keysIn(all));
    return { env: { ...Object.fromEntries(inherited), ...own }, redact };
  }

  function cannotStart(error: unknown): never {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    const cause = missing ? `there is no program ${quote(words[0])}` : messageOf(error);
    throw new Error(`${owner} cannot start: ${cause}.`);
  }

  return {
    description:
      command.description ?? `Run \`${words.join(" ")}\`. Gives its exit code and its output.`,
    parameters: {
      type: "object",
      properties: takesArgs ? { args: ARGS } : {},
      additionalProperties: false,
    },
    repeatable,
    async run(given: { args?: string[] } | undefined, { signal }) {
      signal.throwIfAborted();
      const { timedOut, ...result } = await execute({
        words: [...words, ...((takesArgs && given?.args) || [])],
        cwd: options.cwd,
        ...environment(),
        timeoutMs: timeout === undefined ? undefined : milliseconds(timeout),
        signal,
      }).catch(cannotStart);
      signal.throwIfAborted();
      if (!timedOut) return result;
      const message = `${owner} was killed at its timeout of ${timeout}.`;
      throw new CallError(repeatable ? "timeout" : "outcome_unknown", message);
    },
  };
}

/** One tool for each command. It gives `{ exitCode, stdout, stderr }`, whatever the exit code. */
export function commandTools(
  commands: Record<string, string | string[] | Command>,
  options: CommandOptions,
): Record<string, Tool> {
  return mapValues(commands, (command, name) => {
    const isShort = typeof command === "string" || Array.isArray(command);
    return commandTool(name, isShort ? { run: command } : command, options);
  });
}
