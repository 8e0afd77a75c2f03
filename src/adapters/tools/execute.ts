// Running a program for a command or a script: in the workspace, without keys, and leaving nothing behind.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { constants } from "node:os";
import { messageOf } from "../../base/errors.js";
import { namesKey } from "../../base/key-names.js";
import { contentRedactor, type Environment, keysIn } from "../../base/secrets.js";
import { quote } from "../../base/wording.js";
import { HAS_GROUPS, killOnExit, killTree } from "./processes.js";

export interface ProgramOptions {
  /** The workspace. It is made on first use. */
  cwd: string;
  /** Default: `process.env`. */
  env?: Environment;
}

interface Launch {
  /** Such as `The command "test"`. */
  owner: string;
  words: string[];
  cwd: string;
  env: Environment;
  stdin?: string;
  onStdout(chunk: string): void;
  onStderr(chunk: string): void;
  timeoutMs?: number;
  signal: AbortSignal;
}

interface ExitStatus {
  exitCode: number;
  timedOut: boolean;
}

/** How long output is awaited from a process that left the group and still holds the pipes. */
const DRAIN_MS = 1_000;

/** The variables that a program gets, and a function that takes keys out of what it prints. */
export function programEnvironment(
  { env = process.env }: ProgramOptions,
  added: Environment = {},
): { env: Environment; redact(text: string): string } {
  const inherited = Object.entries(env).filter(([variable]) => !namesKey(variable));
  // A program can still find a key elsewhere, in `.env` for one.
  const redact = contentRedactor(keysIn(added), keysIn(env));
  return { env: { ...Object.fromEntries(inherited), ...added }, redact };
}

async function run(launch: Launch): Promise<ExitStatus> {
  const { words, cwd, env, stdin, timeoutMs, signal } = launch;
  const [program = "", ...args] = words;
  mkdirSync(cwd, { recursive: true });
  const child = spawn(program, args, {
    cwd,
    env,
    stdio: [stdin === undefined ? "ignore" : "pipe", "pipe", "pipe"],
    detached: HAS_GROUPS,
    windowsHide: true,
  });
  const { pid } = child;
  if (pid === undefined) throw (await once(child, "error"))[0];

  const release = killOnExit(-pid);
  // A program need not read its input, and the pipe then breaks.
  child.stdin?.on("error", () => {}).end(stdin);
  child.stdout?.setEncoding("utf8").on("data", launch.onStdout);
  child.stderr?.setEncoding("utf8").on("data", launch.onStderr);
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
    child.stdout?.destroy();
    child.stderr?.destroy();
  }, DRAIN_MS);
  await closed;
  clearTimeout(drain);

  const exitCode = code ?? 128 + constants.signals[killedBy];
  return { exitCode, timedOut };
}

export async function execute(launch: Launch): Promise<ExitStatus> {
  launch.signal.throwIfAborted();
  try {
    return await run(launch);
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    const cause = missing ? `there is no program ${quote(launch.words[0])}` : messageOf(error);
    throw new Error(`${launch.owner} cannot start: ${cause}.`);
  }
}
