// The commands that take an unfinished run further. None is offered unless it can help.
import { resolve } from "node:path";
import { formatTime } from "../base/time.js";
import type { RunEvent } from "../protocol/events.js";
import type { RunResult } from "../protocol/outcome.js";
import { Past, standingOf } from "../runtime/past.js";

const MOST_QUESTIONS = 5;

export function shellWord(word: string): string {
  return /^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function resumeLine(runId: string, flags: string[]): string {
  const words = runId.startsWith("-") ? [...flags, "--", runId] : [runId, ...flags];
  return `docket resume ${words.map(shellWord).join(" ")}`;
}

/** For a page, whose reader may paste it into another terminal. */
export function resumeCommand(runId: string, { temporal }: { temporal?: boolean }): string {
  if (temporal) return resumeLine(runId, ["--temporal"]);
  const home = process.env.DOCKET_HOME;
  return (home ? `DOCKET_HOME=${shellWord(resolve(home))} ` : "") + resumeLine(runId, []);
}

export function nextSteps(
  result: Omit<RunResult, "state">,
  events: Iterable<RunEvent>,
  repeat: string[] = [],
): string[] {
  const { runId, status, error, questions, wakeAt } = result;

  const resume = (...more: string[]): string => `  ${resumeLine(runId, [...repeat, ...more])}`;
  const answer = (address: string): string => resume("--answer", `${address}=JSON`);
  const settle = (address: string): string[] => [answer(address), resume("--retry", address)];
  const decide = (address: string): string[] =>
    [true, false].map((approved) => resume("--answer", `${address}={"approved": ${approved}}`));

  if (result.terminated) return [];
  if (status === "cancelled") return ["To go on:", resume()];
  if (status === "waiting" && questions) {
    const commands = questions.slice(0, MOST_QUESTIONS).flatMap(({ address, tool, approval }) => {
      if (approval) return decide(address);
      return tool === undefined ? answer(address) : settle(address);
    });
    const more = questions.length > MOST_QUESTIONS ? ["  …"] : [];
    const now = commands.length > 0 ? ["To go on:", ...commands, ...more] : [];
    if (wakeAt === undefined) return now;
    const time = formatTime(wakeAt);
    if (repeat.includes("--temporal")) return [...now, `It goes on by itself at ${time}.`];
    return [...now, `To go on from ${time}:`, "  docket resume --due"];
  }
  if (!error) return [];
  if (error.code === "unpriced_reply") return ["To go on:", resume("--budget", "costUsd=none")];
  if (error.code === "budget_exhausted") {
    const field = Object.keys(result.usage).find((name) => error.message.includes(name));
    return ["To go on with a higher limit:", resume("--budget", `${field}=LIMIT`)];
  }
  for (const past of new Past(events).calls.values()) {
    const { address, nodeAddress } = past.start.call;
    if (nodeAddress !== error.address) continue;
    const standing = standingOf(past);
    if (standing === "unfinished" || standing === "failed") return ["To try again:", resume()];
    if (standing === "unfit") return ["To give its result, or run it again:", ...settle(address)];
  }
  return [`After a fix, run it again with --reuse ${shellWord(runId)} to keep its replies.`];
}
