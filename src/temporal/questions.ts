// The open questions of runs: from the memo of one that has stopped, and else from its workflow.
import { type Client, ServiceError } from "@temporalio/client";
import type { RunSummary } from "../journal/listing.js";
import type { QuestionPage, QuestionQuery } from "../journal/questions.js";
import type { OpenQuestion } from "../protocol/outcome.js";
import { PATIENCE_MS } from "./follow.js";
import { describeRun } from "./history.js";
import { answerableRuns, checkPaging, placeOf, summaryOf } from "./listing.js";
import { STANDING_QUERY, type Standing } from "./protocol.js";

/** Undefined if no worker answered in time. */
export async function readStanding(client: Client, runId: string): Promise<Standing | undefined> {
  const ask = () => client.workflow.getHandle(runId).query<Standing>(STANDING_QUERY);
  try {
    return await client.withDeadline(Date.now() + PATIENCE_MS, ask);
  } catch (error) {
    if (error instanceof ServiceError) return undefined;
    throw error;
  }
}

/** The memo has those of a run that has stopped, unless they were too large for it. */
export async function questionsOf(
  client: Client,
  { runId, status, questions }: RunSummary,
): Promise<OpenQuestion[]> {
  if (status === "terminated") return [];
  if (questions || (status !== "running" && status !== "waiting")) return questions ?? [];
  return (await readStanding(client, runId))?.questions ?? [];
}

export async function listQuestions(client: Client, query: QuestionQuery): Promise<QuestionPage> {
  checkPaging(query);
  const { runId, workflow, address, after = "", limit = Infinity } = query;
  const runs =
    runId === undefined
      ? await answerableRuns(client, workflow, after)
      : [summaryOf(await describeRun(client, runId))].filter(
          (run) => (workflow ?? run.workflow) === run.workflow,
        );
  const found: [place: string, question: QuestionPage["questions"][number]][] = [];
  for (const run of runs) {
    if (found.length > limit) break;
    if (`${placeOf(run)}\v` < after) continue;
    const asked = (await questionsOf(client, run)).filter(
      (it) => (address ?? it.address) === it.address,
    );
    const open = asked.map((question): (typeof found)[number] => [
      `${placeOf(run)}\n${question.address.replace(/\d+/g, (digits) => digits.padStart(9, "0"))}`,
      { runId: run.runId, workflow: run.workflow, ...question },
    ]);
    found.push(...open.filter(([place]) => place > after).sort(([a], [b]) => (a < b ? -1 : 1)));
  }
  const page = found.slice(0, limit);
  const questions = page.map(([, question]) => question);
  return found.length > limit ? { questions, next: page.at(-1)?.[0] } : { questions };
}
