// `docket/otel`: a run's events as OpenTelemetry spans, named by the GenAI conventions.
import {
  type Attributes,
  type Context,
  context,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import type { ErrorInfo } from "../base/errors.js";
import type { Workflow } from "../language/workflow.js";
import { isApprovalAddress } from "../protocol/addresses.js";
import type { EventOf, RunEvent } from "../protocol/events.js";
import { type Entry, isSession } from "../runs/tree/entry.js";
import { RunTree } from "../runs/tree/tree.js";
import { callAttributes, callContent, splitModel } from "./attributes.js";

export interface TraceOptions {
  /** Default: the global provider's. */
  tracer?: Tracer;
  /** Also record instructions, state, replies, tools' arguments and results, and error messages. */
  captureContent?: boolean;
  /** The workflow that is run. With it, spans within a `parallel` are nested exactly. */
  workflow?: Workflow<unknown, unknown>;
}

type Naming = [name: string, attributes: Attributes];

function operation(name: string, key: string, subject: string | undefined): Naming {
  const attributes = { "gen_ai.operation.name": name, [key]: subject };
  return [subject === undefined ? name : `${name} ${subject}`, attributes];
}

function withProviderOf({ requestedModel }: Entry, [name, attributes]: Naming): Naming {
  return [name, { ...attributes, "gen_ai.provider.name": splitModel(requestedModel).provider }];
}

function chatNaming(entry: Entry): Naming {
  const { model } = splitModel(entry.requestedModel);
  return withProviderOf(entry, operation("chat", "gen_ai.request.model", model));
}

function namingOf(entry: Entry): Naming {
  const { kind, label, agent = label, node } = entry;
  if (kind === "run" || kind === "workflow") {
    return operation("invoke_workflow", "gen_ai.workflow.name", label);
  }
  if (isSession(entry))
    return withProviderOf(entry, operation("invoke_agent", "gen_ai.agent.name", agent));
  if (kind === "tool-call") return operation("execute_tool", "gen_ai.tool.name", label);
  // A span's name must not vary with an item's or a round's number.
  return [node === undefined ? kind : `${kind} ${label}`, { "docket.node.kind": node && kind }];
}

/** The spans of one start or resume. */
class Spans {
  readonly #tree: RunTree;
  readonly #outer = context.active();
  readonly #open = new Map<Entry, Span>();
  readonly #calls = new Map<string, EventOf<"call.start">>();

  constructor(
    private readonly runId: string,
    private readonly tracer: Tracer,
    private readonly captureContent: boolean,
    workflow: TraceOptions["workflow"],
  ) {
    this.#tree = new RunTree(workflow?.definition);
  }

  add(event: RunEvent): void {
    const entry = this.#tree.add(event);
    switch (event.type) {
      case "call.start":
        this.#calls.set(event.address, event);
        return;
      case "call.retry":
        this.#holder(entry).addEvent(
          "docket.retry",
          { "docket.address": event.address, "error.type": event.error.code },
          event.time,
        );
        return;
      case "call.end":
        this.#addCall(entry, event);
        return;
      case "call.delta":
      case "check":
      case "node.skip":
        return;
      case "tool.handled":
        if (this.captureContent) {
          this.#span(entry).setAttributes({
            "gen_ai.tool.call.arguments": JSON.stringify(event.args),
            "gen_ai.tool.call.result": JSON.stringify(event.value),
          });
        }
    }
    this.#span(entry);
    if (entry.status !== "running") this.#end(entry);
  }

  #within(entry: Entry | undefined): Context {
    return entry ? trace.setSpan(this.#outer, this.#span(entry)) : this.#outer;
  }

  /** The span that a call's own lies in: that of its node, or of the session that made it. */
  #holder(entry: Entry): Span {
    return this.#span(entry.node === undefined ? (entry.parent ?? entry) : entry);
  }

  #span(entry: Entry): Span {
    let span = this.#open.get(entry);
    if (!span) {
      const [name, own] = namingOf(entry);
      const attributes = { ...own, ...this.#placeOf(entry) };
      const startTime = this.#timeOf(entry.start);
      span = this.tracer.startSpan(name, { attributes, startTime }, this.#within(entry.parent));
      this.#open.set(entry, span);
    }
    return span;
  }

  #end(entry: Entry): void {
    const span = this.#open.get(entry);
    if (!span) return;
    for (const child of entry.children) this.#end(child);
    // Which Markdown agent a node runs is only known from its first call.
    const [name, attributes] = namingOf(entry);
    span.updateName(name).setAttributes({
      ...attributes,
      "docket.status": entry.status,
      "docket.route.taken": entry.route?.taken,
      "docket.route.fallback": entry.route?.fallback,
      "docket.route.confidence": entry.route?.confidence,
    });
    if (entry.status === "failed") this.#fail(span, entry.error);
    span.end(this.#timeOf(entry.end ?? this.#tree.now));
    this.#open.delete(entry);
  }

  /** A call's span is made at its end, because only then is it known that it was really made. */
  #addCall(entry: Entry, end: EventOf<"call.end">): void {
    const start = this.#calls.get(end.address);
    this.#calls.delete(end.address);
    // An approval lies inside its tool call, which gets a span only once it is made.
    if (isApprovalAddress(end.address)) return;
    const parent = trace.setSpan(this.#outer, this.#holder(entry));
    if (!start || start.call.kind === "ask" || end.source !== "host") return;
    const { call } = start;
    const [name, own] =
      call.kind === "tool"
        ? operation("execute_tool", "gen_ai.tool.name", call.request.tool)
        : chatNaming(entry);
    const attributes = {
      ...own,
      ...this.#placeOf(entry),
      ...callAttributes(end),
      ...(this.captureContent && callContent(call, end)),
    };
    const kind = call.kind === "tool" ? SpanKind.INTERNAL : SpanKind.CLIENT;
    const startTime = new Date(start.time);
    const span = this.tracer.startSpan(name, { kind, attributes, startTime }, parent);
    if (end.status === "failed") this.#fail(span, end.error);
    span.end(new Date(end.time));
  }

  #fail(span: Span, error: ErrorInfo | undefined): void {
    // A message may quote what a model or a person wrote.
    const message = this.captureContent ? error?.message : error?.code;
    span.setAttribute("error.type", error?.code ?? "_OTHER");
    span.setStatus({ code: SpanStatusCode.ERROR, message });
  }

  #placeOf({ address }: Entry): Attributes {
    return { "docket.run.id": this.runId, "docket.address": address };
  }

  #timeOf(elapsed: number): Date {
    return new Date((this.#tree.origin ?? 0) + elapsed);
  }
}

/**
 * An `onEvent` observer that traces one run at a time, below the span that is active at its start.
 * Each resume is a span of its own, in which the calls that are only replayed have none.
 */
export function traceRun(options: TraceOptions = {}): (event: RunEvent) => void {
  const { tracer = trace.getTracer("docket"), captureContent = false, workflow } = options;
  let spans: Spans | undefined;
  return (event) => {
    if (event.type === "run.start") {
      spans = new Spans(event.runId, tracer, captureContent, workflow);
    }
    spans?.add(event);
  };
}
