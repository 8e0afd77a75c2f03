// Checking a person's decisions about a run that somebody else may be running, and storing them.
import { DocketError } from "../base/errors.js";
import { filesIn } from "../base/file-reference.js";
import { isObject } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Message } from "../journal/mailbox.js";
import type { PostingDesk } from "../journal/posting.js";
import type { Journal } from "../journal/store.js";
import type { AskCall } from "../protocol/calls.js";
import type { EventOf } from "../protocol/events.js";
import type { OpenQuestion } from "../protocol/outcome.js";
import { handedHashes } from "../runtime/handed-files.js";
import { Past } from "../runtime/past.js";
import {
  answerEvent,
  type Decisions,
  readDecisions,
  readPosted,
  runTerminated,
} from "../runtime/questions.js";
import type { LiveWalk } from "../runtime/walk.js";
import { questionClosed } from "./errors.js";
import { isUnderWay } from "./follow.js";
import { newAnswers } from "./late-answers.js";

/**
 * - `posted`: they are in the run's mailbox. `isRunning` says whether its owner will take them up.
 * - `repeated`: every one of them had been given already.
 * - `resume`: they fit, but only a resume can store them, as the run has failed or the like.
 */
type Posting =
  | { outcome: "posted"; isRunning: boolean }
  | { outcome: "repeated" }
  | { outcome: "resume"; decisions: Decisions };

/** Whether the listed question says all that is needed to check this answer to it. */
function isEnough(question: OpenQuestion | undefined, given: unknown, now: number): boolean {
  if (!question || question.tool !== undefined || now >= (question.dueAt ?? Infinity)) return false;
  return !(question.approval && isObject(given) && "args" in given);
}

/** The usual case, which costs the same however long the run is. Undefined if it is not that case. */
function readListed(
  desk: Pick<PostingDesk, "question">,
  { answers = {}, retry = [], by }: Decisions,
): EventOf<"call.end">[] | undefined {
  const now = Date.now();
  const listed = Object.entries(answers).map(([address, given]) => ({
    question: desk.question(address) as OpenQuestion,
    given,
  }));
  if (retry.length > 0 || !listed.every(({ question, given }) => isEnough(question, given, now)))
    return undefined;
  return listed.map(({ question: { address, out }, given }) =>
    answerEvent({ kind: "ask", address, request: { out } } as AskCall, given, by, now),
  );
}

/**
 * Answers to branches that this process holds need no mailbox: they go into the run's own commit.
 * False, with none stored, unless that goes for all of the decisions.
 */
export async function answerHeld(
  { holding, writer }: LiveWalk,
  given: Decisions,
): Promise<boolean> {
  const answers = readListed(holding, given);
  if (!answers || filesIn(answers).length > 0) return false;
  const { mailbox } = writer;
  return writer.commitIf(answers, () => {
    // By now a branch may have unwound, or somebody else may have answered or terminated.
    const isOpen = answers.every(
      ({ address }) => holding.question(address) && !mailbox.at(address),
    );
    if (!isOpen || mailbox.at("")) return false;
    for (const answer of answers) holding.receiveJournaled(answer);
    return true;
  });
}

/** Only within the transaction of `Journal.post`. It posts all the decisions or none. */
export function postDecisions(
  journal: Journal,
  runId: string,
  desk: PostingDesk,
  given: Decisions,
): Posting {
  const { standing } = desk;
  // As after a second Ctrl-C, which does not wait for the ending to be stored.
  const isCancelled = standing.status === "interrupted" && standing.isCancelling;
  const status = isCancelled ? "cancelled" : standing.status;
  if (status === "terminated" || desk.mailbox.at("")) throw runTerminated(runId);
  const isRunning = status === "running";
  const takesMail = isUnderWay(status);
  function post(answers: EventOf<"call.end">[], retry: string[] = []): Posting {
    const messages: Message[] = [
      ...answers.map((answer) => ({ address: answer.address, answer })),
      ...[...new Set(retry)].map((address) => ({ address, retry: true as const })),
    ];
    desk.holdFiles(handedHashes(answers, (hash) => journal.hasFile(hash)));
    for (const message of messages) desk.mailbox.post(message);
    return { outcome: "posted", isRunning };
  }

  const listed = takesMail && readListed(desk, given);
  if (listed) return post(listed);

  const past = new Past(journal.reader(runId).events());
  const ordered = readPosted(desk.mailbox, past).retry;
  const answers = newAnswers(past, given.answers ?? {});
  const retry = (given.retry ?? []).filter((address) => !ordered.includes(address));
  const addresses = [...Object.keys(answers), ...retry];
  if (addresses.length === 0) return { outcome: "repeated" };
  const unlisted = addresses.filter((address) => !desk.question(address));
  const wasAsked = (address: string): boolean =>
    Object.hasOwn(answers, address) && past.calls.get(address)?.end?.status === "waiting";
  // To resume for a question would revive a cancelled run, or make a failed run's side effect again.
  const mayResumeFor = (address: string): boolean =>
    status === "failed" || status === "cancelled"
      ? past.calls.get(address)?.start.call.kind !== "ask"
      : status === "interrupted";
  const left = unlisted.find((address) => wasAsked(address) && !mayResumeFor(address));
  if (left !== undefined) throw questionClosed(left);
  const decisions = { answers, retry, by: given.by };
  const events = readDecisions(past, decisions);
  if (takesMail && unlisted.length === 0) return post(events, retry);
  if (!isRunning) return { outcome: "resume", decisions };
  throw new DocketError(
    "run_claimed",
    `The run ${quote(runId)} is running, and asks nothing about ${quote(unlisted[0])} now.`,
  );
}
