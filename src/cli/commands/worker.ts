import type { Command } from "commander";
import { readEnvironment } from "../../adapters/dotenv.js";
import { quote } from "../../base/wording.js";
import { DEFAULT_TASK_QUEUE } from "../../temporal/protocol.js";
import { readCount } from "../flag-values.js";
import { workspaceOf } from "../home.js";
import { addHostFlags, type HostFlags, openHost } from "../host.js";
import { inform } from "../output.js";
import { cancelOnSignals } from "../signals.js";
import { checkTemporalPackages } from "../temporal.js";

interface Flags extends HostFlags {
  taskQueue: string;
  concurrency?: number;
  files?: string;
}

async function work(flags: Flags): Promise<void> {
  const { taskQueue, concurrency, files } = flags;
  checkTemporalPackages();
  const { runWorkerIn } = await import("../../temporal/worker.js");
  // What the other commands go by, so it overrules a `.env` beside the config.
  const shared = readEnvironment(["."]);
  const host = await openHost(flags, {
    defaultWorkspace: workspaceOf(`worker-${taskQueue}`),
  });
  const { signal } = cancelOnSignals();
  signal.addEventListener("abort", () => inform("Stopping once the calls in flight have ended."));
  const onReady = (): void => inform(`Ready for runs on the task queue ${quote(taskQueue)}.`);
  try {
    const environment = { ...process.env, ...shared };
    await runWorkerIn(environment, { host, taskQueue, concurrency, files, signal, onReady });
  } finally {
    await host.close();
  }
}

export function register(program: Command): void {
  const command = program
    .command("worker")
    .description("make the calls of runs on Temporal")
    .option("--task-queue <name>", "the task queue to serve", DEFAULT_TASK_QUEUE)
    .option("--files <folder>", "the folder of files that is shared with the clients")
    .option("--concurrency <calls>", "the most calls to make at once (default: 100)", (written) =>
      readCount("--concurrency", written, 1),
    );
  addHostFlags(command).action(work);
}
