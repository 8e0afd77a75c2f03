// What an evaluation takes from the events of one run.
import type { ErrorInfo } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import { asksModel } from "../../protocol/calls.js";
import type { RunEvent } from "../../protocol/events.js";
import type { ReplyDetails } from "../../protocol/host.js";
import type { Runs } from "../../runs/runs.js";
import { isLocalAnswer } from "../marks.js";

/** As a grader gets it. */
export type ToolCall = { tool: string; node: string; args: Json; value?: Json; error?: string };

export class Trace {
  /** Without the time between a stop and the resume. */
  durationMs = 0;
  /** Those that answered, as far as the replies say. */
  readonly models = new Set<string>();
  /** These are by address, so that a call which a resume meets again counts once. */
  readonly #toolCalls = new Map<string, ToolCall>();
  readonly #modelErrors = new Map<string, ErrorInfo>();
  readonly #local = new Set<string>();
  #lastTime = 0;

  static async of(runs: Runs, runId: string): Promise<Trace> {
    const trace = new Trace();
    for (const event of (await runs.read(runId)).events) trace.#add(event);
    return trace;
  }

  /** In the order in which they were made. */
  get toolCalls(): ToolCall[] {
    return [...this.#toolCalls.values()];
  }

  /** A model's call that got no usable reply, even if the workflow caught that and went on. */
  get providerError(): ErrorInfo | undefined {
    return [...this.#modelErrors.values()][0];
  }

  /** Whether the run failed with a model's error, which a resume would ask about again. */
  failedAt(error: ErrorInfo | undefined): boolean {
    return [...this.#modelErrors.values()].some(({ code }) => code === error?.code);
  }

  /** The addresses of the calls that a learned judge answered. */
  get local(): string[] {
    return [...this.#local];
  }

  #add(event: RunEvent): void {
    const { address, time } = event;
    if (event.type !== "run.start") this.durationMs += Math.max(0, time - this.#lastTime);
    this.#lastTime = time;
    if (event.type === "call.start" && event.call.kind === "tool") {
      const { node, request } = event.call;
      this.#toolCalls.set(address, { tool: request.tool, node, args: request.args });
    }
    if (event.type !== "call.end") return;
    if (isLocalAnswer(event)) this.#local.add(address);
    const toolCall = event.kind === "tool" ? this.#toolCalls.get(address) : undefined;
    if (event.status === "complete") {
      this.#modelErrors.delete(address);
      const { model } = event.reply as ReplyDetails;
      if (model !== undefined) this.models.add(model);
      if (toolCall) toolCall.value = (event.reply as { value: Json }).value;
    } else if (event.status === "failed") {
      if (toolCall) toolCall.error = event.error.message;
      if (asksModel(event)) this.#modelErrors.set(address, event.error);
    }
  }
}
