// One run on made-up replies.
import { hasCode } from "../../base/errors.js";
import { type JsonObject, setOwn } from "../../base/json.js";
import { FatalFailure } from "../../engine/stops.js";
import type { ScriptedReply } from "../../generated/scenarios.js";
import type { Call } from "../../protocol/calls.js";
import type { RunEvent } from "../../protocol/events.js";
import type { RunResult } from "../../protocol/outcome.js";
import type { Attempt } from "../../runtime/responder.js";
import { runWith } from "../../runtime/run.js";
import type { Target } from "../coverage.js";
import { type Breach, withBeforeNode } from "../rules/watch.js";
import type { Replies } from "../scenario-file.js";
import { createScript } from "../script.js";
import { NO_ANSWER } from "./replies.js";
import type { Subject } from "./subject.js";

/** All that decides a run. */
export interface Choices {
  input: JsonObject;
  /** By address, in the order of the calls. */
  replies: Map<string, ScriptedReply>;
}

export interface Trial extends Choices {
  calls: Call[];
  result: RunResult;
  events: RunEvent[];
  breaches: Breach[];
  reached: Set<Target>;
  /** How many nodes started and calls were made. */
  steps: number;
  /** Why it was broken off, if it was. Such a run can be no scenario. */
  brokenOff?: { cause: "length" } | { cause: "no-reply"; call: Call };
}

/** Keeps a huge bound from taking up the search. */
export const MOST_STEPS = 5000;

/** Undefined if the workflow refuses the input. `choose` is asked once for each address. */
export async function runTrial(
  subject: Subject,
  input: JsonObject,
  choose: (call: Call) => ScriptedReply | undefined,
): Promise<Trial | undefined> {
  const replies: Choices["replies"] = new Map();
  const calls: Call[] = [];
  const events: RunEvent[] = [];
  const rules = subject.watchRules();
  let steps = 0;
  let brokenOff: Trial["brokenOff"];

  function breakOff(why: Trial["brokenOff"]): never {
    brokenOff = why;
    throw new FatalFailure("no_reply", "The run was broken off.");
  }

  function step(): void {
    if (++steps > MOST_STEPS) breakOff({ cause: "length" });
  }

  // The script is written as the run goes, one reply ahead.
  const written: Replies = {};
  const script = createScript({ replies: written, inherited: {}, tools: subject.tools });

  function respond(call: Call, attempt: Attempt): unknown {
    step();
    if (!replies.has(call.address)) {
      const reply = choose(call) ?? breakOff({ cause: "no-reply", call });
      replies.set(call.address, reply);
      if (reply !== NO_ANSWER) setOwn<Replies[string]>(written, call.address, reply);
      calls.push(call);
    }
    return script.respond(call, attempt);
  }

  const responder = withBeforeNode({ ...script, respond }, (node, address, state) => {
    step();
    rules.beforeNode(node, address, state);
  });
  let result: RunResult;
  try {
    const watch = (event: RunEvent): number => events.push(event);
    const options = { runId: "explore", budget: subject.budget, watch };
    result = await runWith(responder, subject.workflow, input, options);
  } catch (error) {
    if (hasCode(error, "invalid_input")) return undefined;
    throw error;
  }
  if (!brokenOff) rules.atEnd(result);
  const { breaches } = rules;
  const reached = subject.targetsReached(events);
  return { input, replies, calls, result, events, breaches, reached, steps, brokenOff };
}
