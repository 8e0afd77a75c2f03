import { NativeConnection, Worker } from "@temporalio/worker";
import type { Environment } from "../base/secrets.js";
import type { Host } from "../protocol/host.js";
import { createActivities } from "./activities.js";
import { dataConverter } from "./codec.js";
import { describeNamespace, keyIn, reach, withConnection } from "./connection.js";
import { DEFAULT_TASK_QUEUE } from "./protocol.js";
import { noteNamespace } from "./prune-files.js";
import { installRuntime, workflowBundle } from "./sdk.js";
import { sharedFiles } from "./shared-files.js";

export interface WorkerOptions {
  host?: Host;
  /** Default: `docket`. */
  taskQueue?: string;
  /** The most calls that this worker makes at once. Default: 100. */
  concurrency?: number;
  /** The folder of files that is shared with the clients. Runs with files need it. */
  files?: string;
  /** Stops the worker. Its calls get half a minute to finish, and then go to another. */
  signal?: AbortSignal;
  /** Called when the worker starts to take work. */
  onReady?(): void;
}

/** Serves runs until it is stopped. */
export function runWorker(options: WorkerOptions = {}): Promise<void> {
  return runWorkerIn(process.env, options);
}

export async function runWorkerIn(environment: Environment, options: WorkerOptions): Promise<void> {
  const { host = {}, taskQueue = DEFAULT_TASK_QUEUE, concurrency = 100, signal } = options;
  // The client explains a wrong address or namespace far better than the worker does.
  const served = await withConnection(environment, describeNamespace);
  if (options.files !== undefined) await noteNamespace(options.files, served);
  const key = keyIn(environment);
  installRuntime();
  const { connection, namespace } = await reach(
    environment,
    async ({ connectionOptions, namespace }) => ({
      connection: await NativeConnection.connect(connectionOptions),
      namespace,
    }),
  );
  try {
    const worker = await Worker.create({
      connection,
      namespace,
      taskQueue,
      dataConverter: dataConverter(key),
      workflowBundle: await workflowBundle(),
      activities: createActivities(host, (runId) => sharedFiles(options.files, runId, key)),
      sinks: { docket: { log: { fn() {} } } },
      maxConcurrentActivityTaskExecutions: concurrency,
      // A cancellation reaches a call only in the answer to a heartbeat.
      maxHeartbeatThrottleInterval: "1s",
      // How long a run's next step waits for this worker before another may take it.
      stickyQueueScheduleToStartTimeout: "2s",
      shutdownGraceTime: "30s",
      // Otherwise a fault of Docket's own would have Temporal try the same step for ever.
      workflowFailureErrorTypes: { "*": ["TypeError", "RangeError", "SyntaxError"] },
    });
    const running = worker.run();
    const stop = (): void => void (worker.getState() === "RUNNING" && worker.shutdown());
    if (signal?.aborted) stop();
    else options.onReady?.();
    signal?.addEventListener("abort", stop);
    await running.finally(() => signal?.removeEventListener("abort", stop));
  } finally {
    await connection.close();
  }
}
