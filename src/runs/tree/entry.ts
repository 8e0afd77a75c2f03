// One address of a run, as the terminal, `show`, the page and the spans all see it.

import type { ErrorInfo } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import type { Node } from "../../language/definition.js";
import type { EventOf, NodeStatus, ReplySource } from "../../protocol/events.js";
import type { ReplyDetails } from "../../protocol/host.js";
import type { Learned } from "../../protocol/judgements.js";
import type { Spent } from "../../protocol/usage.js";
import type { Verdict } from "./verdicts.js";

export type EntryKind =
  | Node["node"]
  | "run"
  | "item"
  | "round"
  | "review"
  | "batch"
  | "turn"
  | "tool-call"
  | "delegate"
  | "assert";

/** `interrupted`: the process went away while it was running. */
export type EntryStatus = NodeStatus | "running" | "skipped" | "interrupted" | "terminated";

export interface Entry {
  address: string;
  kind: EntryKind;
  /** A node's label, a tool's or a delegate's name, or something like `item 3`. */
  label: string;
  /** Set on nodes: the label with its parents' (`child/find`). */
  node?: string;
  status: EntryStatus;
  /** In milliseconds of running since the run began. The time before a resume does not count. */
  start: number;
  end?: number;
  /** By its own calls and all those below it. Reused replies are free. */
  spent: Spent;
  /** The Markdown agent of a session. */
  agent?: string;
  /** The model that was asked for. */
  requestedModel?: string;
  /** The models that said they had answered. */
  models?: string[];
  /** The tools that a session was given. */
  tools?: string[];
  /** What a tool was called with. */
  args?: Json;
  /** What it works on: a map's item, or a delegate's task. */
  subject?: Json;
  /** A judge's figure beside the one that was needed, such as `80%, needed 90%: rejected`. */
  verdict?: string;
  /** By question id, on a judge among the checks and on a batch of a sift. */
  verdicts?: Map<string, Verdict>;
  source?: ReplySource;
  /** Whether a learned judge answered, or was audited. */
  learned?: Learned;
  /** Who answered its question, or that nobody did in time. */
  answer?: { by?: string; expired?: true };
  /** When a wait ends, in milliseconds since 1970. */
  wakeAt?: number;
  /** How many attempts at its call came before the latest. */
  retries?: number;
  /** What the model has written so far, on a turn that is under way and on its session. */
  liveText?: string;
  route?: Pick<EventOf<"route">, "chosen" | "taken" | "fallback" | "confidence">;
  /** How many items a map has, started or not. */
  count?: number;
  /** Why a review rejected the candidate. */
  reasons?: string[];
  error?: ErrorInfo;
  /** The reply that its call failed on. */
  rejected?: Json;
  /** Set when `failedAs` caught the error. */
  caught?: true;
  parent?: Entry;
  children: Entry[];
}

export const isSession = ({ kind }: Entry): boolean => kind === "agent" || kind === "delegate";

/** The entry itself, and then each one that it lies in. */
export function lineage(entry: Entry): Entry[] {
  const entries: Entry[] = [];
  for (let at: Entry | undefined = entry; at; at = at.parent) entries.push(at);
  return entries;
}

/** Its children, without a session's only turn, which would say the same again. */
export function partsOf({ children }: Entry): Entry[] {
  const [only] = children;
  return children.length === 1 && only?.kind === "turn" && !only.retries ? [] : children;
}

export function countItems({ children }: Entry): { done: number; failed: number } {
  let done = 0;
  let failed = 0;
  for (const { status } of children) {
    if (status === "failed") failed++;
    if (status === "failed" || status === "complete") done++;
  }
  return { done, failed };
}

/** Which model answered and what it cost, as far as the end of a call says. */
export function replyDetailsOf(end: EventOf<"call.end">): ReplyDetails {
  if (end.status === "complete") return end.reply as ReplyDetails;
  return end.status === "failed" ? { usage: end.usage } : {};
}
