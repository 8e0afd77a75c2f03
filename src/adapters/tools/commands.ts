// The commands that a config names, as tools. A caller may add arguments, and nothing else.
import { milliseconds } from "../../base/duration.js";
import { type JsonObject, mapValues } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import { CallError } from "../../protocol/call-error.js";
import type { Tool } from "../../protocol/host.js";
import { expand } from "../variables.js";
import { cappedStream } from "./capped.js";
import { programOf } from "./command-line.js";
import { execute, type ProgramOptions, programEnvironment } from "./execute.js";

interface Command {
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

const ARGS: JsonObject = {
  type: "array",
  items: { type: "string" },
  description: "Arguments to add, one an item. No shell reads them, so do not quote them.",
};

export const COMMAND_RESULT: JsonObject = {
  type: "object",
  required: ["exitCode", "stdout", "stderr"],
  properties: {
    exitCode: { type: "integer", minimum: 0 },
    stdout: { type: "string" },
    stderr: { type: "string" },
  },
  additionalProperties: false,
};

type WrittenCommand = string | string[] | Command;

const inFull = (command: WrittenCommand): Command =>
  typeof command === "string" || Array.isArray(command) ? { run: command } : command;

export function commandParameters(command: WrittenCommand): JsonObject {
  const properties: JsonObject = inFull(command).args === false ? {} : { args: ARGS };
  return { type: "object", properties, additionalProperties: false };
}

function commandTool(name: string, command: Command, options: ProgramOptions): Tool {
  const owner = `The command ${quote(name)}`;
  const { run, timeout, repeatable = false } = command;
  const words = programOf(run, owner);
  const takesArgs = command.args ?? true;

  return {
    description:
      command.description ?? `Run \`${words.join(" ")}\`. Gives its exit code and its output.`,
    parameters: commandParameters(command),
    repeatable,
    async run(given: { args?: string[] } | undefined, { signal }) {
      const all = options.env ?? process.env;
      const added = mapValues(command.env ?? {}, (value) => expand(value, all, owner, {}));
      const { env, redact } = programEnvironment(options, added);
      const [stdout, stderr] = [cappedStream(redact), cappedStream(redact)];
      const { exitCode, timedOut } = await execute({
        owner,
        words: [...words, ...((takesArgs && given?.args) || [])],
        cwd: options.cwd,
        env,
        onStdout: stdout.add,
        onStderr: stderr.add,
        timeoutMs: timeout === undefined ? undefined : milliseconds(timeout),
        signal,
      });
      signal.throwIfAborted();
      if (!timedOut) return { exitCode, stdout: stdout.text(), stderr: stderr.text() };
      const message = `${owner} was killed at its timeout of ${timeout}.`;
      throw new CallError(repeatable ? "timeout" : "outcome_unknown", message);
    },
  };
}

/** One tool for each command. It gives `{ exitCode, stdout, stderr }`, whatever the exit code. */
export function commandTools(
  commands: Record<string, WrittenCommand>,
  options: ProgramOptions,
): Record<string, Tool> {
  return mapValues(commands, (command, name) => commandTool(name, inFull(command), options));
}
