// The interpreters that a config names, for script nodes. They follow the rules of commands.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { mapValues } from "../../base/json.js";
import { LIMITS } from "../../base/limits.js";
import { quote } from "../../base/wording.js";
import { CallError } from "../../protocol/call-error.js";
import type { Interpreter } from "../../protocol/host.js";
import { cappedStream, lastCharacters } from "./capped.js";
import { programOf } from "./command-line.js";
import { execute, type ProgramOptions, programEnvironment } from "./execute.js";

const ERROR_CHARACTERS = 2_000;

/** Interpreters take a path more readily than text, and standard input is taken by the state. */
async function withSourceFile<T>(source: string, work: (file: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "docket-script-"));
  try {
    const file = join(folder, "script");
    // A shell would take the carriage returns of a file saved on Windows for part of its commands.
    await writeFile(file, source.replaceAll("\r\n", "\n"));
    return await work(file);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function interpreter(name: string, line: string | string[], options: ProgramOptions): Interpreter {
  const owner = `The interpreter ${quote(name)}`;
  const words = programOf(line, owner);
  return ({ source, state }, { signal }) =>
    withSourceFile(source, async (file) => {
      const { env, redact } = programEnvironment(options);
      const stderr = cappedStream(redact);
      const overflow = new AbortController();
      let stdout = "";
      const { exitCode } = await execute({
        owner,
        words: [...words, file],
        cwd: options.cwd,
        env,
        stdin: `${JSON.stringify(state)}\n`,
        onStdout(chunk) {
          if (stdout.length > LIMITS.textLength) return;
          stdout += chunk;
          if (stdout.length > LIMITS.textLength) overflow.abort();
        },
        onStderr: stderr.add,
        signal: AbortSignal.any([signal, overflow.signal]),
      });
      signal.throwIfAborted();
      if (overflow.signal.aborted) {
        const message = `The script printed more than ${LIMITS.textLength} characters, and was stopped. Write a file instead.`;
        throw new CallError("invalid_reply", message, { retryable: false });
      }
      if (exitCode === 0) return redact(stdout);
      // The file's name differs from run to run, and a caught error becomes state.
      const said = stderr.text().replaceAll(file, "<script>").trim();
      const ending = said && `\n${lastCharacters(said, ERROR_CHARACTERS)}`;
      throw new CallError("script_error", `The script exited with the code ${exitCode}.${ending}`);
    });
}

export function interpreters(
  lines: Record<string, string | string[]>,
  options: ProgramOptions,
): Record<string, Interpreter> {
  return mapValues(lines, (line, name) => interpreter(name, line, options));
}
