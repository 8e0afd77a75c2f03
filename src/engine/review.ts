// Rounds of checks, for the verify node and for an agent's verify clause.

import { Failure } from "../base/errors.js";
import { getOwn, toText } from "../base/json.js";
import { plural } from "../base/wording.js";
import type { AnswerSummary } from "../language/answers.js";
import { compileCondition } from "../language/condition.js";
import {
  type Assertion,
  type Check,
  DEFAULTS,
  type JudgeNode,
  type Review,
} from "../language/definition.js";
import { isAssertion, valueKey } from "../language/nodes.js";
import { readQuestions } from "../language/questions.js";
import { compileTemplate } from "../language/template.js";
import type { Compiler, Context, Frame } from "./frame.js";
import { schemaOf } from "./schema.js";
import type { State } from "./state.js";
import { Returned } from "./stops.js";

/** Gives the reasons for a rejection, or nothing. */
type RunCheck = (state: State, context: Context) => Promise<string[] | undefined>;

function compileAssertion({ assert, feedback }: Assertion): RunCheck {
  const holds = compileCondition(assert);
  const render = compileTemplate(feedback);
  // A list, such as a reviewer's issues, gives one reason for each item.
  return async (state) => (holds(state) ? undefined : [render(state)].flat().map(toText));
}

function compileJudgeCheck(node: JudgeNode, compiler: Compiler): RunCheck {
  const step = compiler.block([node]);
  const questions = Object.entries(readQuestions(schemaOf(node.out, compiler)).questions);
  const threshold = node.threshold ?? DEFAULTS.threshold;
  return async (state, context) => {
    const skipped = (await step(state, context)) === undefined;
    if (skipped) return undefined;
    const { answers } = state.get(`${valueKey(node)}$answers`) as AnswerSummary;
    const failed = questions.filter(([id]) => {
      const answer = getOwn(answers, id);
      return answer?.type === "noul" && answer.noul < threshold;
    });
    return failed.length > 0 ? failed.map(([, question]) => question.instructions) : undefined;
  };
}

function compileCheck(check: Check, compiler: Compiler): RunCheck {
  if (isAssertion(check)) return compileAssertion(check);
  if (check.node === "judge") return compileJudgeCheck(check, compiler);
  const gatherEvidence = compiler.block([check]);
  return async (state, context) => void (await gatherEvidence(state, context));
}

interface Round {
  /** From 0. */
  number: number;
  state: State;
  context: Context;
  /** Makes the candidate, if it is not in the state yet. */
  produce?(): Promise<unknown>;
}

/** Gives the reasons for a rejection that leaves another round, or nothing on acceptance. */
export type RunRound = (frame: Frame, round: Round) => Promise<string[] | undefined>;

export function compileReview(
  { checks, maxReviews = DEFAULTS.maxReviews, onExhausted }: Review,
  compiler: Compiler,
  feedbackAs: string = DEFAULTS.feedbackAs,
): RunRound {
  const compiled = checks.map((check) => ({
    run: compileCheck(check, compiler),
    returnTo: isAssertion(check) ? check.returnTo : undefined,
  }));

  async function runChecks(
    frame: Frame,
    { number: round, state, context }: Round,
  ): Promise<string[] | undefined> {
    context.cancellation.throwIfCancelled();
    context.port.countReview(frame.address, round);
    frame.emit({ type: "review.start", round });
    for (const [index, { run, returnTo }] of compiled.entries()) {
      const reasons = await run(state, context);
      frame.emit({ type: "check", round, index, passed: !reasons });
      if (!reasons) continue;
      const goesOut = returnTo !== undefined && returnTo !== frame.node.label;
      frame.emit({ type: "review", round, accepted: false, reasons, ...(goesOut && { returnTo }) });
      if (goesOut) throw new Returned(returnTo, reasons);
      return reasons;
    }
    frame.emit({ type: "review", round, accepted: true, reasons: [] });
    return undefined;
  }

  async function decide(frame: Frame, round: Round): Promise<string[] | undefined> {
    try {
      await round.produce?.();
      return await runChecks(frame, round);
    } catch (thrown) {
      if (!(thrown instanceof Returned) || thrown.target !== frame.node.label) throw thrown;
      const { reasons } = thrown;
      frame.emit({ type: "review", round: round.number, accepted: false, reasons, returned: true });
      return reasons;
    }
  }

  return async (frame, round) => {
    const reasons = await decide(frame, round);
    if (!reasons || round.number + 1 < maxReviews) return reasons;
    const message = `Still rejected after ${plural(maxReviews, "review")}: ${reasons.join(" ")}`;
    if (onExhausted !== "escalate") throw new Failure("reviews_exhausted", message);
    // The person who takes over needs the last candidate, but it must not pass for an accepted one.
    return frame.escalate(
      message,
      "reviews_exhausted",
      withFeedback(frame.state, feedbackAs, reasons, round.state),
    );
  };
}

/** The state on entry, plus why a round was rejected and what it wrote. */
export function withFeedback(entry: State, key: string, reasons: string[], rejected: State): State {
  return entry.fork([key, { reasons, previous: Object.fromEntries(rejected.writes) }]);
}
