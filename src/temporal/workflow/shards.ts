// A workflow's side of its shards: the child workflows that each run a slice of a large map.

import {
  condition,
  getExternalWorkflowHandle,
  rootCause,
  setHandler,
  startChild,
  uuid4,
  workflowInfo,
} from "@temporalio/workflow";
import { Failure } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import { Cancellation } from "../../engine/cancellation.js";
import { runConcurrently } from "../../engine/concurrency.js";
import type { Context } from "../../engine/frame.js";
import type { ItemOutcome, Slice } from "../../engine/port.js";
import { Escalated } from "../../engine/stops.js";
import { DEFAULTS } from "../../language/definition.js";
import { indexAddress } from "../../protocol/addresses.js";
import type { RunEvent } from "../../protocol/events.js";
import type { OpenQuestion } from "../../protocol/outcome.js";
import { goesOnNow } from "../../runtime/deadlines.js";
import type { Holding } from "../../runtime/holding.js";
import type { PortOptions } from "../../runtime/port.js";
import { SHARD_WORKFLOW } from "../protocol.js";
import type { Answer, Answers } from "./answers.js";
import { log } from "./log.js";
import {
  lateAnswer,
  type Orders,
  reportPart,
  type Setting,
  type ShardReport,
  type ShardStart,
  stopWalk,
  unpack,
  walkAgain,
} from "./messages.js";
import type { Pace } from "./pace.js";
import { slicesOf, stateRead } from "./slicing.js";

/** Marks a state that was cut down for a shard. A child workflow's own state never has it. */
const PARTIAL = "$partial";

type Decided = Pick<Orders, "answers" | "retry">;

interface Shard extends Decided, Pick<Orders, "gatheredAt"> {
  workflowId: string;
  slice: Slice;
  /** What has arrived of its next report. */
  text: string;
  /** Absent while it walks. */
  report?: ShardReport;
  /** As in its latest report. */
  open: RunEvent[];
  /** Why it ended without a last report, if it did. */
  lost?: string;
  ended?: Promise<void>;
}

function startOf(whole: Slice): Pick<ShardStart, "slice" | "state"> {
  const { node, definition, state, ...slice } = whole;
  const all = state.toObject();
  const read = stateRead(node, all);
  return {
    slice: { ...slice, definition: { ...definition, steps: [node] } },
    state: read === all ? all : { ...read, [PARTIAL]: true },
  };
}

/** An escalation shows the whole state of its scope, as it would without shards. */
function withWholeState({ escalation }: Escalated, whole: JsonObject): Escalated {
  const { [PARTIAL]: partial, ...own } = escalation.state;
  return new Escalated(partial ? { ...escalation, state: { ...whole, ...own } } : escalation);
}

export class Shards {
  /** By the address of a shard's first item. */
  readonly #shards = new Map<string, Shard>();
  /** What each shard is told at its next walk. */
  #news: Pick<Orders, "reported" | "catalogue"> = {};
  /** In a shard, its own `gatheredAt`: a later answer may not have come this far yet. */
  #heardUntil = Infinity;

  constructor(
    private readonly setting: Setting,
    private readonly pace: Pace,
    private readonly answers: Answers,
  ) {
    setHandler(reportPart, ({ workflowId, text, last }) => {
      const shard = [...this.#shards.values()].find((one) => one.workflowId === workflowId);
      if (!shard) return;
      shard.text += text;
      if (!last) return;
      shard.report = JSON.parse(shard.text) as ShardReport;
      shard.open = shard.report.open;
      shard.text = "";
    });
  }

  /** The events of the shards' unsettled calls. */
  open(): RunEvent[] {
    return [...this.#shards.values()].flatMap(({ open, answers }) => [...open, ...answers]);
  }

  /** Passes on a pending answer. False if its question is in no shard. */
  receive(answer: Answer, holding: Holding): boolean {
    for (const [key, { open, report, workflowId }] of this.#shards) {
      if (!open.some(({ address }) => address === answer.address)) continue;
      if (report) holding.release(key);
      // It stays pending, for the shard's walk may end before the signal arrives.
      else
        getExternalWorkflowHandle(workflowId)
          .signal(lateAnswer, answer)
          .catch(() => {});
      return true;
    }
    return false;
  }

  /** Keeps the decisions that concern a shard for its next walk, and gives the rest. */
  takeDecisions({ answers, retry, reported, catalogue, gatheredAt }: Orders): Decided {
    this.#heardUntil = gatheredAt ?? Infinity;
    this.#news = { reported, catalogue };
    const owners = new Map<string, Shard>();
    for (const shard of this.#shards.values()) {
      for (const { address } of shard.open) owners.set(address, shard);
    }
    for (const answer of answers) owners.get(answer.address)?.answers.push(answer);
    for (const address of retry) owners.get(address)?.retry.push(address);
    return {
      answers: answers.filter(({ address }) => !owners.has(address)),
      retry: retry.filter((address) => !owners.has(address)),
    };
  }

  /**
   * The side effects with an unknown outcome in the shards whose addresses pass the test. Given the
   * walk, it first has those shards carry out what people have decided about them.
   */
  async unknownOutcomes(
    within: (address: string) => boolean,
    walk?: PortOptions,
  ): Promise<OpenQuestion[]> {
    const questions: OpenQuestion[] = [];
    for (const [key, shard] of this.#shards) {
      if (!shard.report?.unknown || !within(key)) continue;
      if (walk && shard.report.resumable && shard.retry.length > 0)
        await this.#walk(key, shard.slice, new Cancellation(), walk, true);
      const answered = new Set(shard.answers.map(({ address }) => address));
      questions.push(
        ...(shard.report.unknown ?? []).filter(({ address }) => !answered.has(address)),
      );
    }
    return questions;
  }

  takeItems(
    whole: Slice,
    context: Context,
    walk: PortOptions,
    holding?: Holding,
  ): Promise<ItemOutcome[]> | undefined {
    const slices = slicesOf(whole);
    if (!slices) return undefined;
    const size = Math.max(...slices.map(({ items }) => items.length));
    const lanes = Math.max(1, Math.floor((whole.node.concurrency ?? DEFAULTS.concurrency) / size));
    const outcomes = runConcurrently(slices.length, lanes, context, (index, lane) =>
      this.#run(slices[index] as Slice, lane, walk, holding),
    );
    return outcomes.then((parts) => parts.flat());
  }

  /** Gives the shard its pending answers, and says whether a walk could take it further now. */
  #prepare(shard: Shard | undefined): boolean {
    if (!shard?.report) return true;
    const { ending, resumable } = shard.report;
    for (const { address } of shard.open) {
      const answer = this.answers.pending.get(address);
      if (answer) shard.answers.push(answer);
      this.answers.take(address);
    }
    shard.gatheredAt = Math.min(Date.now(), this.#heardUntil);
    const waits = "questions" in ending && !goesOnNow(ending, shard.gatheredAt);
    return resumable && (!waits || shard.answers.length + shard.retry.length > 0);
  }

  /** A shard that waits is held as a branch is, and walks again for each answer. */
  async #nextReport(
    slice: Slice,
    { cancellation, slots }: Context,
    walk: PortOptions,
    holding?: Holding,
  ): Promise<ShardReport> {
    const key = indexAddress(slice.address, slice.from);
    const work = (): Promise<void> => this.#walk(key, slice, cancellation, walk);
    for (;;) {
      if (this.#prepare(this.#shards.get(key))) {
        // A shard is lent all that is left of the budget, so nothing else may draw on it meanwhile.
        const walked = Object.keys(walk.meter.budget).length > 0 ? this.pace.alone(work) : work();
        await (holding?.track(walked) ?? walked);
      }
      const shard = this.#shards.get(key) as Shard;
      const report = shard.report as ShardReport;
      if (!holding || !report.resumable || !("questions" in report.ending)) return report;
      if (this.#prepare(shard)) continue;
      const place = { address: key, nodeAddress: key };
      const release = await holding.hold(place, report.ending.wakeAt, cancellation, slots);
      if (release === "unwind") return report;
    }
  }

  async #run(
    slice: Slice,
    context: Context,
    walk: PortOptions,
    holding?: Holding,
  ): Promise<ItemOutcome[]> {
    const { ending, open } = await this.#nextReport(slice, context, walk, holding);
    for (const event of open) walk.trace.show(event);
    try {
      const outcomes = unpack(ending);
      for (const [offset, outcome] of outcomes.entries()) {
        const ended =
          outcome instanceof Failure
            ? ({ status: "failed", error: outcome.info } as const)
            : ({ status: "complete" } as const);
        walk.trace.show({
          type: "item.end",
          address: slice.address,
          node: slice.name,
          index: slice.from + offset,
          ...ended,
        });
      }
      return outcomes;
    } catch (thrown) {
      throw thrown instanceof Escalated ? withWholeState(thrown, slice.state.toObject()) : thrown;
    }
  }

  /** Has the shard walk its slice once, and leaves it with its report. */
  async #walk(
    key: string,
    slice: Slice,
    cancellation: Cancellation,
    { meter, outside }: PortOptions,
    abandoned?: true,
  ): Promise<void> {
    cancellation.throwIfCancelled();
    const { budget, usage: used } = meter;
    let shard = this.#shards.get(key);
    if (shard) await this.#resume(shard, { budget, used, abandoned, ...this.#news });
    else shard = await this.#start(key, slice, { budget, used, answers: [], retry: [] });

    const handle = getExternalWorkflowHandle(shard.workflowId);
    const stops: Promise<void>[] = [];
    // A shard that has just ended cannot be signalled, and needs no stopping.
    const stop = (): number =>
      stops.push(handle.signal(stopWalk, { wholeRun: outside.cancelled }).catch(() => {}));
    const listeners = [cancellation.onCancel(stop), outside.onCancel(stop)];
    await condition(() => shard.report !== undefined || shard.lost !== undefined);
    for (const stopListening of listeners) stopListening();
    // A stop that arrived late would hit the next walk.
    await Promise.all(stops);
    // Left to close by itself, it might be terminated along with its parent.
    if (shard.report?.resumable === false) await shard.ended;

    const message = `The Temporal workflow ${shard.workflowId}, which ran the items from ${slice.from}, has ended: ${shard.lost}`;
    shard.report ??= {
      ending: { error: { code: "shard_lost", message, address: "" }, fatal: true },
      used,
      open: [],
      resumable: false,
    };
    shard.open = shard.report.open;
    meter.advance(used, shard.report.used);
  }

  async #start(key: string, slice: Slice, orders: Orders): Promise<Shard> {
    const start: ShardStart = { setting: this.setting, orders, ...startOf(slice) };
    await this.pace.send("A slice of the items, with the state that they read,", start);
    const workflowId = `${workflowInfo().workflowId}/${uuid4().slice(0, 13)}`;
    const shard: Shard = { workflowId, slice, text: "", open: [], answers: [], retry: [] };
    this.#shards.set(key, shard);
    log({ type: "shard", workflowId });
    const lose = (error: unknown): void => {
      shard.lost = rootCause(error) ?? "no cause was given";
    };
    await startChild(SHARD_WORKFLOW, {
      workflowId,
      args: [start],
      staticSummary: key.slice(-100),
    }).then((child) => {
      shard.ended = child.result().catch(lose);
    }, lose);
    return shard;
  }

  async #resume(shard: Shard, rest: Omit<Orders, keyof Decided>): Promise<void> {
    const { workflowId, answers, retry, gatheredAt } = shard;
    const orders = { ...rest, answers, retry, gatheredAt };
    await this.pace.send("The answers", orders);
    Object.assign(shard, { report: undefined, answers: [], retry: [] });
    log({ type: "shard", workflowId });
    await getExternalWorkflowHandle(workflowId)
      .signal(walkAgain, orders)
      .catch((error) => {
        shard.lost ??= rootCause(error) ?? "no cause was given";
      });
  }
}
