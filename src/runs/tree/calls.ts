// What a call's events put on its entry, and on those around it.

import type { JsonObject } from "../../base/json.js";
import type { Call } from "../../protocol/calls.js";
import type { EventOf } from "../../protocol/events.js";
import { addSpent, type TokenUsage } from "../../protocol/usage.js";
import { type Entry, isSession, lineage } from "./entry.js";

export function spend(entry: Entry, usage: TokenUsage): void {
  for (const { spent } of lineage(entry)) addSpent(spent, usage);
}

/** The entry of a call, and also the session or sift that it is a part of. */
export function withOwner(entry: Entry): Entry[] {
  const isPart = entry.kind === "turn" || entry.kind === "batch";
  return isPart && entry.parent ? [entry, entry.parent] : [entry];
}

export function setLiveText(entry: Entry, liveText: string | undefined): Entry {
  if (entry.liveText !== liveText) for (const it of withOwner(entry)) it.liveText = liveText;
  return entry;
}

export function answerOf({
  reply,
  by,
}: EventOf<"call.end"> & { status: "complete" }): Entry["answer"] {
  return "deadline" in reply ? { expired: true } : { by };
}

export function describeCall(entry: Entry, call: Call, model: string | undefined): void {
  if (call.kind === "tool") {
    entry.args = call.request.args;
    if (entry.kind === "tool-call") entry.label = call.request.tool;
    else entry.tools = [call.request.tool];
  } else if (call.kind === "ask") {
    // Until the tool's own call starts, only its approval tells what it is.
    const { tool: label, args } = (call.request.state ?? {}) as JsonObject;
    if (call.approves && entry.parent) Object.assign(entry.parent, { label, args });
  } else {
    entry.requestedModel = model ?? call.request.model;
  }
  if (call.kind === "agent" && isSession(entry)) {
    entry.agent = call.request.agent;
    entry.tools = call.request.tools.map(({ name }) => name);
  }
}
