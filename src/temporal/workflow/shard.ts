// The workflow of one slice of a large map. Like a run it stays open while it could go further, so
// that its replies never have to pass through its parent's history.
import {
  CancellationScope,
  condition,
  getExternalWorkflowHandle,
  type ParentWorkflowInfo,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import { Cancellation } from "../../engine/cancellation.js";
import { stopFor } from "../../engine/concurrency.js";
import { interpretSlice } from "../../engine/interpret.js";
import type { Port } from "../../engine/port.js";
import { State } from "../../engine/state.js";
import { endingOf } from "../../engine/stops.js";
import type { MapNode } from "../../language/definition.js";
import type { Outcome } from "../../protocol/outcome.js";
import { oversize, PAGE_LENGTH, sizeOf, TEMPORAL_LIMITS } from "../limits.js";
import { Answers } from "./answers.js";
import {
  lateAnswer,
  type Orders,
  packItems,
  packStop,
  reportPart,
  type ShardReport,
  type ShardStart,
  type SliceEnding,
  stopWalk,
  walkAgain,
} from "./messages.js";
import { Walker } from "./walker.js";

type SliceOutcome = Omit<Outcome, "state"> & { ending: SliceEnding };

async function runSlice(
  { slice, state }: ShardStart,
  port: Port,
  cancellation: Cancellation,
): Promise<SliceOutcome> {
  const node = slice.definition.steps[0] as MapNode;
  try {
    const items = await interpretSlice(
      { ...slice, node, state: State.of(state) },
      port,
      cancellation,
    );
    return { status: "complete", ending: packItems(items) };
  } catch (stop) {
    const thrown = port.abandon ? await stopFor(stop, port, [slice.address]) : stop;
    const { status, error } = endingOf(thrown);
    const ending = packStop(thrown);
    const questions = "questions" in ending ? ending.questions : undefined;
    // A rejection is the parent's to act on. Here it is as final as a result.
    return { status: status === "rejected" ? "complete" : status, error, questions, ending };
  }
}

function ifItFits(report: ShardReport): ShardReport {
  const problem = oversize(
    "What a slice of the items gave",
    sizeOf(report),
    TEMPORAL_LIMITS.reportBytes,
  );
  if (!problem) return report;
  const ending = { error: { ...problem, address: "" }, fatal: true };
  return { ending, used: report.used, open: [], unknown: report.unknown, resumable: false };
}

/** Each part is in the parent's history before the next is sent, so they arrive in order. */
async function send(report: ShardReport): Promise<void> {
  const { workflowId, parent } = workflowInfo();
  const handle = getExternalWorkflowHandle((parent as ParentWorkflowInfo).workflowId);
  const whole = JSON.stringify(report);
  for (let start = 0; start < whole.length; start += PAGE_LENGTH) {
    const end = start + PAGE_LENGTH;
    await handle.signal(reportPart, {
      workflowId,
      text: whole.slice(start, end),
      last: end >= whole.length,
    });
  }
}

export async function docketShard(start: ShardStart): Promise<void> {
  const { runId } = start.setting;
  const answers = new Answers();
  const walker = new Walker(start.setting, answers);
  const prepare = (orders: Orders) => ({
    orders,
    outside: new Cancellation(),
    own: new Cancellation(),
  });
  let next = prepare(start.orders);
  function stop({ wholeRun }: { wholeRun: boolean }): void {
    if (wholeRun) next.outside.cancel();
    next.own.cancel();
  }
  setHandler(stopWalk, stop);
  setHandler(lateAnswer, (answer) => {
    answers.post([answer]);
    walker.notify(answer.address);
  });
  setHandler(walkAgain, (orders) => {
    next = prepare(orders);
    if (orders.abandoned) next.own.cancel();
  });
  CancellationScope.current().cancelRequested.catch(() => stop({ wholeRun: true }));

  await CancellationScope.nonCancellable(async () => {
    for (;;) {
      const { orders, outside, own } = next;
      const { ending: walked, ...outcome } = await walker.walk(orders, outside, (port) =>
        runSlice(start, port, own),
      );
      walker.trace.emit({ type: "run.end", address: "", runId, ...outcome });
      const resumable = walker.canGoOn(outcome);
      const { status, error, questions = [] } = outcome;
      // The walk's conclusion may have failed what had seemed to end otherwise.
      const ending =
        error && status === "failed" && !("error" in walked) ? { error, fatal: true } : walked;
      const unknown = questions.filter(({ tool }) => tool !== undefined);
      const report = ifItFits({
        ending,
        ...(unknown.length > 0 && { unknown }),
        used: outcome.usage,
        open: resumable ? walker.open() : [],
        resumable,
      });
      await send(report);
      if (!report.resumable) return;
      await condition(() => next.orders !== orders);
    }
  });
}
