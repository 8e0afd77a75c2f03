// What workers and replays both need of Temporal's worker package.
import { fileURLToPath } from "node:url";
import { IllegalStateError } from "@temporalio/common";
import {
  bundleWorkflowCode,
  DefaultLogger,
  Runtime,
  type WorkflowBundle,
} from "@temporalio/worker";

let bundle: Promise<WorkflowBundle> | undefined;

/**
 * The workflow code, bundled once in a process. It cannot be built ahead of time, because it must
 * hold the very version of Temporal's SDK that runs it.
 */
export function workflowBundle(): Promise<WorkflowBundle> {
  bundle ??= bundleWorkflowCode({
    // By way of the package's root, so that tests of `src/` find it too.
    workflowsPath: fileURLToPath(new URL("../../dist/temporal/workflow/index.js", import.meta.url)),
    logger: new DefaultLogger("ERROR"),
  });
  return bundle;
}

/** Keeps Temporal from logging each change of state, unless the program has set it up itself. */
export function installRuntime(): void {
  try {
    const filter = { core: "ERROR", other: "ERROR" } as const;
    Runtime.install({
      logger: new DefaultLogger("ERROR"),
      telemetryOptions: { logging: { filter } },
    });
  } catch (error) {
    if (!(error instanceof IllegalStateError)) throw error;
  }
}
