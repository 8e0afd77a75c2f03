// Which way a run went through its graph, as a set of facts that its events establish.
import { checkId } from "../protocol/addresses.js";
import type { RunEvent } from "../protocol/events.js";

export const START = "$start";
export const END = "$end";

type Verb =
  | "reached"
  | "started"
  | "left"
  | "skipped"
  | "caught"
  | "took"
  | "repeated"
  | "reviewed"
  | "passed"
  | "rejected";

export const fact = (verb: Verb, id: string, branch = ""): string => `${verb} ${id} ${branch}`;

export const delegateId = (owner: string, agent: string): string => `${owner}/$delegate[${agent}]`;

/** Where a loop or a review goes if it gives up after this many rounds. */
export const exhaustedId = (owner: string, rounds: number): string =>
  `${owner}/$exhausted[${rounds}]`;

export function factsOf(event: RunEvent): string[] {
  const about = (id: string, ...verbs: Verb[]): string[] => verbs.map((verb) => fact(verb, id));
  const spent = (id: string, round: number): string => fact("reached", exhaustedId(id, round + 1));
  switch (event.type) {
    case "run.start":
      return about(START, "reached");
    case "run.end":
      return event.status === "complete" ? about(END, "reached") : [];
    case "node.start":
      return about(event.node, "reached", "started");
    case "node.skip":
      return about(event.node, "reached", "skipped", "left");
    case "node.end":
      if (event.caught) return about(event.node, "caught", "left");
      return event.status === "complete" ? about(event.node, "left") : [];
    case "route":
      return [fact("took", event.node, event.taken)];
    case "loop.round":
      return event.done ? [] : [fact("repeated", event.node), spent(event.node, event.round)];
    case "review":
      return event.accepted || event.returnTo ? [] : [spent(event.node, event.round)];
    case "call.start": {
      const { call } = event;
      const isDelegate = call.kind === "agent" && call.delegated;
      return isDelegate ? about(delegateId(call.node, call.label), "reached") : [];
    }
    case "review.start":
      return about(event.node, "reviewed");
    case "check":
      return about(
        checkId(event.node, event.index),
        "reached",
        event.passed ? "passed" : "rejected",
      );
    default:
      return [];
  }
}
