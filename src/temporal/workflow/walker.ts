// The walks of one Temporal workflow, whether of a whole run or of a shard. Each has the same ports
// as a local run, and the events of the walks before it serve as its journal.

import type { ErrorInfo } from "../../base/errors.js";
import { getOwn } from "../../base/json.js";
import type { Cancellation } from "../../engine/cancellation.js";
import type { Port } from "../../engine/port.js";
import { asksModel } from "../../protocol/calls.js";
import { createCompactor } from "../../protocol/compact-events.js";
import type { LifeEvent, RunEvent } from "../../protocol/events.js";
import type { RunResult } from "../../protocol/outcome.js";
import { sandboxVersionOf } from "../../protocol/sandbox.js";
import type { Usage } from "../../protocol/usage.js";
import { dueAtOf } from "../../runtime/deadlines.js";
import { Holding } from "../../runtime/holding.js";
import { Meter } from "../../runtime/meter.js";
import { Past, type PastCall, standingOf } from "../../runtime/past.js";
import type { Platform } from "../../runtime/platform.js";
import { createPort } from "../../runtime/port.js";
import { withRecordedCode } from "../../runtime/recorded-code.js";
import { withMemory } from "../../runtime/replay.js";
import type { Responder } from "../../runtime/responder.js";
import {
  type Concluded,
  failuresReportedAs,
  SideEffects,
  type Verdict,
} from "../../runtime/side-effects.js";
import { Trace } from "../../runtime/trace.js";
import { createScript } from "../../scenarios/script.js";
import { LIMIT_CODE } from "../limits.js";
import type { Catalogue } from "../protocol.js";
import type { Answers } from "./answers.js";
import { log } from "./log.js";
import type { Orders, Setting } from "./messages.js";
import { Pace } from "./pace.js";
import { createPlatform } from "./platform.js";
import { Shards } from "./shards.js";
import { followsCurrentRules } from "./versions.js";

function catalogueResponder({ tools, models }: Catalogue): Responder {
  return {
    check() {},
    tool: (name) => getOwn(tools, name),
    toolNames: () => Object.keys(tools),
    modelOf(call) {
      if (!asksModel(call)) return undefined;
      const { model } = call.request;
      return (
        models.find(({ kind, asked }) => kind === call.kind && asked === model)?.resolved ?? model
      );
    },
    // Only questions are put to it, and those wait for a person.
    respond: () => undefined,
  };
}

/** The first release ran every one of these again at each walk. */
const failures = ({ calls }: Past): string[] =>
  [...calls].flatMap(([address, call]) =>
    standingOf(call) === "failed" || call.retryCancelled ? [address] : [],
  );

export class Walker {
  readonly trace: Trace;
  readonly pace = new Pace();
  /** The events so far, in their compact form. */
  readonly stored: RunEvent[] = [];
  readonly #events: RunEvent[] = [];
  readonly #shards: Shards;
  /** How many of a script's replies this walk has used under each key. */
  readonly #taken = new Map<string, number>();
  readonly #platform: Platform;
  readonly #compact = createCompactor();
  #walked = false;
  /** Of the walk that is under way. */
  #holding?: Holding;

  constructor(
    private readonly setting: Setting,
    private readonly answers: Answers,
    watch?: (event: RunEvent) => void,
  ) {
    const append = (event: RunEvent): void => this.#append(event);
    // The history is what makes a reply durable, so there is nothing to flush.
    this.trace = new Trace({ watch }, { append, flush: async () => {}, failure: undefined });
    this.#shards = new Shards(setting, this.pace, answers);
    const { script } = setting;
    const scripted = () => script && { script, taken: [...this.#taken] };
    this.#platform = createPlatform(this.pace, sandboxVersionOf(setting), scripted);
  }

  /** What has happened here, and what is still open in the shards. */
  past(): Past {
    return new Past([...this.#events, ...this.#shards.open()]);
  }

  /** The events of the calls that are not settled, here or in a shard. */
  open(): RunEvent[] {
    const unsettled = [...this.past().calls.values()].filter(
      (call) => standingOf(call) !== "settled",
    );
    return unsettled.flatMap(({ start, end }) => (end ? [start, end] : [start]));
  }

  /** Has the branch or the shard that waits at this address take what was posted for it. */
  notify(address: string): void {
    const [holding, message] = [this.#holding, this.answers.posted(address)];
    if (!holding || !message) return;
    const isInShard = "answer" in message && this.#shards.receive(message.answer, holding);
    if (!isInShard) holding.receive(message);
  }

  /** Whether another walk could end otherwise than one that ended so. */
  canGoOn({ status, error }: Pick<RunResult, "status" | "error">): boolean {
    return error ? this.#canMend(error) : status === "waiting" || status === "cancelled";
  }

  async walk<Result extends Verdict>(
    orders: Orders,
    outside: Cancellation,
    interpret: (port: Port) => Promise<Result>,
    start?: LifeEvent,
  ): Promise<Concluded<Result> & { usage: Usage }> {
    this.setting.catalogue = orders.catalogue ?? this.setting.catalogue;
    const { runId, models, catalogue, script } = this.setting;
    const { trace } = this;
    const { answers, retry } = this.#shards.takeDecisions(orders);
    const past = new Past([...this.#events, ...answers]);
    if (start) trace.emit(start);
    for (const answer of answers) this.#append(answer);
    const meter = new Meter(orders.budget);
    past.charge(meter);
    meter.advance(meter.usage, orders.used);

    this.#taken.clear();
    const responder = script ? createScript(script, this.#taken) : catalogueResponder(catalogue);
    const options = { platform: this.#platform, runId, responder, meter, models, trace, outside };
    const current = followsCurrentRules();
    const isPosted = (address: string): boolean => {
      const dueAt = dueAtOf((past.calls.get(address) as PastCall).start) ?? 0;
      return this.answers.pending.has(address) || dueAt > (orders.gatheredAt ?? Infinity);
    };
    const memory = this.#walked
      ? {
          past,
          isPosted,
          answers: new Map(answers.map((answer) => [answer.address, answer])),
          retry: new Set([
            ...retry,
            ...(current ? failuresReportedAs(orders.reported, past) : failures(past)),
          ]),
        }
      : undefined;
    this.#walked = true;
    let port = createPort(options);
    if (memory) port = withMemory(current ? withRecordedCode(port, past) : port, memory, options);
    // A script's lists are used up in order, which shards could not keep.
    if (!script)
      port.takeItems = (whole, context) =>
        this.#shards.takeItems(whole, context, options, this.#holding);
    if (!current) return { ...(await interpret(port)), usage: meter.usage };

    const effects = new SideEffects(port, memory, options, (within, carryOut) =>
      this.#shards.unknownOutcomes(within, carryOut ? options : undefined),
    );
    const holding = new Holding(effects, this.answers, options, false);
    this.#holding = holding;
    for (const address of this.answers.pending.keys()) this.notify(address);
    const ending = await effects.conclude(await interpret(holding.port));
    holding.close();
    this.#holding = undefined;
    return { ...ending, usage: meter.usage };
  }

  #append(event: RunEvent): void {
    this.#events.push(event);
    const compact = this.#compact(event);
    this.stored.push(compact);
    log(compact);
  }

  #canMend({ code, address }: ErrorInfo): boolean {
    if (code === "budget_exhausted" || code === "unpriced_reply") return true;
    if (code === "replay_mismatch" && followsCurrentRules()) return true;
    if (code === LIMIT_CODE || code === "no_reply") return false;
    return this.open().some(
      (event) => event.type === "call.start" && event.call.nodeAddress === address,
    );
  }
}
