// The words and figures for an entry, which are the same in the terminal and on the page.

import { shortened } from "../../base/printable.js";
import { formatTime } from "../../base/time.js";
import { plural, quote } from "../../base/wording.js";
import { type Spent, totalTokens } from "../../protocol/usage.js";
import { countItems, type Entry, type EntryStatus } from "./entry.js";

export const MARKS: Record<EntryStatus, string> = {
  running: "●",
  complete: "✓",
  failed: "✗",
  rejected: "↺",
  escalated: "↑",
  waiting: "?",
  cancelled: "■",
  terminated: "■",
  interrupted: "!",
  skipped: "–",
};

/** Plain digits grouped by commas. `Intl` would add to the command line's start-up time. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes}m ${seconds % 60}s`
    : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** Empty when the cost is nothing or is not known. */
export function formatCost({ costUsd }: Pick<Spent, "costUsd">): string {
  if (!costUsd) return "";
  return costUsd < 0.0001 ? "<$0.0001" : `$${costUsd.toFixed(costUsd < 1 ? 4 : 2)}`;
}

/** For a known cost, which is said even when it is nothing. */
export const money = (costUsd: number): string => formatCost({ costUsd }) || "$0";

export function formatTokens(spent: Spent): string {
  const tokens = totalTokens(spent);
  return tokens === 0 ? "" : `${formatCount(tokens)} ${tokens === 1 ? "token" : "tokens"}`;
}

/** Empty unless a provider's prompt cache was read. */
export function formatCaching({ cachedInputTokens, cacheSavingUsd = 0 }: Spent): string {
  if (!cachedInputTokens) return "";
  const saving = cacheSavingUsd > 0 && formatCost({ costUsd: cacheSavingUsd });
  return `${formatCount(cachedInputTokens)} cached${saving ? `, saving ${saving}` : ""}`;
}

/** `now` is the time so far, for an entry that is still running. */
export function durationOf({ start, end }: Entry, now: number): number {
  return Math.max(0, (end ?? now) - start);
}

/** The model that really answered or, until one says so, the one that was asked for. */
export function modelOf({ models, requestedModel }: Entry): string {
  return models?.join(", ") ?? requestedModel ?? "";
}

/** Empty where the label says it already. */
export function kindOf({ kind, node, agent, label, tools }: Entry): string {
  if (kind === "tool-call") return "tool";
  if ((kind === "tool" || kind === "script") && tools) return `${kind} ${tools[0]}`;
  if (node === undefined && kind !== "delegate") return "";
  return agent === undefined || agent === label ? kind : `${kind} ${agent}`;
}

function describeRoute({
  chosen,
  taken,
  fallback,
  confidence,
}: NonNullable<Entry["route"]>): string {
  const sure = confidence === undefined ? "" : `confidence ${confidence.toFixed(2)}`;
  if (!fallback) return `→ ${taken}${sure && ` (${sure})`}`;
  if (!sure) return `→ ${taken} (no branch for ${quote(chosen)})`;
  return `→ ${taken} (${chosen === taken ? "unsure" : `unsure of ${chosen}`}, ${sure})`;
}

export function describeItems(entry: Entry): string {
  const { done, failed } = countItems(entry);
  const total = `${formatCount(done)}/${formatCount(entry.count ?? 0)}`;
  return failed > 0 ? `${total}, ${formatCount(failed)} failed` : total;
}

function describeRounds({ children }: Entry): string {
  const rounds = children.filter(({ kind }) => kind === "round" || kind === "review");
  return rounds[0] ? plural(rounds.length, rounds[0].kind) : "";
}

function describeAnswer({ answer, source, status }: Entry): string {
  if (answer?.expired) return "expired";
  if (answer?.by !== undefined) return `answered by ${shortened(answer.by, 40)}`;
  return source === "person" && status === "complete" ? "answered" : "";
}

/** What came of it, in a few words. */
export function outcomeOf(entry: Entry): string {
  const { status, route, count, source, retries, caught, kind, args, verdict } = entry;
  const evident = status === "complete" || status === "running" || status === "failed";
  return [
    verdict ?? (evident ? "" : status),
    caught ? "caught" : "",
    route ? describeRoute(route) : "",
    count === undefined ? describeRounds(entry) : describeItems(entry),
    kind === "tool-call" && args !== undefined ? shortened(JSON.stringify(args), 80) : "",
    retries ? plural(retries, "retry", "retries") : "",
    source === "reused" || source === "replayed" ? source : "",
    entry.learned ?? "",
    describeAnswer(entry),
    entry.wakeAt !== undefined && status !== "complete" ? `until ${formatTime(entry.wakeAt)}` : "",
  ]
    .filter(Boolean)
    .join(", ");
}

/**
 * A review's reasons, or an error where it arose and not at each entry that it passed through.
 * A turn's error is told at its session.
 */
export function problemsOf(entry: Entry): string[] {
  const { reasons = [], error, status, children } = entry;
  if (status === "rejected") return reasons;
  const hasFailed = (it: Entry): boolean => it.status === "failed" && it.kind !== "turn";
  if (!error || !hasFailed(entry)) return [];
  const passedOn = (part: Entry): boolean =>
    hasFailed(part) &&
    (part.error ? part.error.message === error.message : part.children.some(passedOn));
  return children.some(passedOn) ? [] : [`${error.code}: ${error.message}`];
}
