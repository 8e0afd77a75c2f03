// What the labelling page shows: the judges in the latest runs, and their least sure answers.
import { setImmediate } from "node:timers/promises";
import { getOwn, type Json, type JsonObject, valueAt } from "../base/json.js";
import type { RunSummary } from "../journal/listing.js";
import type { Journal } from "../journal/store.js";
import { type Answer, confidenceOf } from "../language/answers.js";
import { allNodes } from "../language/nodes.js";
import { type Judgement, judgementsIn, learnedOf } from "../protocol/judgements.js";
import { correctionsBySubject, subjectOf } from "../runs/corrections.js";
import { everyRun } from "../runs/every-run.js";
import type { JudgeTally, LabelCase, LabelQueue } from "../viewer/replies.js";

const LATEST_RUNS = 10_000;
const PAGE_SIZE = 50;

/** Where a case is, and what it takes to order it. A case is a request, or one item of a sift's. */
interface Found {
  runId: string;
  workflow: string;
  node: string;
  address: string;
  item?: string;
  questions: string[];
  subject: string;
  /** Differs between two versions of a judge's or a router's questions. */
  version?: string;
  confidence: number;
}

function* casesIn(
  { runId, workflow }: RunSummary,
  kind: string | undefined,
  { call, answers }: Judgement,
): Generator<Found> {
  const { node, address, request } = call;
  const byItem = new Map<string | undefined, string[]>();
  for (const id of Object.keys(answers)) {
    const item = kind === "sift" ? id.slice(0, id.indexOf(".")) : undefined;
    byItem.set(item, [...(byItem.get(item) ?? []), id]);
  }
  const subject = subjectOf(request);
  const varies = kind === "sift" || kind === "pick";
  const version = varies ? undefined : subjectOf({ ...request, state: null });
  for (const [item, questions] of byItem) {
    const confidence = Math.min(...questions.map((id) => confidenceOf(answers[id] as Answer)));
    yield { runId, workflow, node, address, item, questions, subject, version, confidence };
  }
}

/** Of the questions that the newest case was asked, one case for each state: the least sure. */
function distinct(newestFirst: Found[]): Found[] {
  const current = newestFirst.filter(({ version }) => version === newestFirst[0]?.version);
  const bySubject = new Map<string, Found>();
  for (const found of current.sort((a, b) => a.confidence - b.confidence)) {
    const key = `${found.subject} ${found.item}`;
    if (!bySubject.has(key)) bySubject.set(key, found);
  }
  return [...bySubject.values()];
}

function describe(found: Found, { call, reply, answers }: Judgement, open: string[]): LabelCase {
  const { runId, address, item, confidence } = found;
  const { state, questions } = call.request;
  const shown: Json =
    item === undefined
      ? state
      : { ...(state as JsonObject), items: { [item]: valueAt(state, ["items", item]) ?? null } };
  return {
    ...{ runId, address, confidence, state: shown, learned: learnedOf(reply) },
    asked: open.map((id) => ({ id, question: questions[id], answer: answers[id] })),
  } as LabelCase;
}

export class Labelling {
  /** By run id. The page asks again and again, and most runs have ended. */
  readonly #scanned = new Map<string, { stamp: string; cases: Found[] }>();

  constructor(private readonly journal: Journal) {}

  async judges(mayUse: (workflow: string) => boolean): Promise<JudgeTally[]> {
    const byJudge = new Map<string, Found[]>();
    for (const found of await this.#scan()) {
      const key = JSON.stringify([found.workflow, found.node]);
      if (mayUse(found.workflow) && !byJudge.get(key)?.push(found)) byJudge.set(key, [found]);
    }
    const openIn = await this.#unlabelled();
    return [...byJudge.values()].map((all) => {
      const { workflow, node } = all[0] as Found;
      const cases = distinct(all);
      const labelled = cases.filter((found) => openIn(found).length === 0).length;
      return { workflow, node, cases: cases.length, labelled };
    });
  }

  /** The least sure cases that lack a label, but for the first `skip`. */
  async queue(workflow: string, node: string, skip: number): Promise<LabelQueue> {
    const cases = distinct((await this.#scan(workflow)).filter((found) => found.node === node));
    const openIn = await this.#unlabelled();
    const open = cases.filter((found) => openIn(found).length > 0);
    const page = open.slice(skip, skip + PAGE_SIZE);
    const next: LabelCase[] = [];
    for (const runId of new Set(page.map((found) => found.runId))) {
      for (const judgement of judgementsIn(this.journal.reader(runId).events())) {
        for (const [index, found] of page.entries()) {
          if (found.runId === runId && found.address === judgement.call.address)
            next[index] = describe(found, judgement, openIn(found));
        }
      }
    }
    return { workflow, node, cases: cases.length, labelled: cases.length - open.length, next };
  }

  /** Gives the ids of a case's questions that nobody has labelled. */
  async #unlabelled(): Promise<(found: Found) => string[]> {
    const corrections = await correctionsBySubject(this.journal);
    return ({ subject, questions }) =>
      questions.filter((id) => getOwn(corrections.get(subject), id) === undefined);
  }

  /** Newest first. */
  async #scan(workflow?: string): Promise<Found[]> {
    if (this.#scanned.size > 2 * LATEST_RUNS) this.#scanned.clear();
    const found: Found[][] = [];
    let seen = 0;
    for await (const run of everyRun(this.journal, { workflow })) {
      if (++seen > LATEST_RUNS) break;
      const { runId, startedAt, updatedAt, usage } = run;
      if (usage.judgeRequests === 0) continue;
      const stamp = `${startedAt} ${updatedAt} ${usage.judgeRequests}`;
      if (this.#scanned.get(runId)?.stamp !== stamp) {
        // The server's runs go on in between.
        await setImmediate();
        if (!this.journal.has(runId)) continue;
        this.#scanned.set(runId, { stamp, cases: this.#read(run) });
      }
      found.push(this.#scanned.get(runId)?.cases ?? []);
    }
    return found.flat();
  }

  #read(run: RunSummary): Found[] {
    const reader = this.journal.reader(run.runId);
    const kinds = new Map(
      allNodes(reader.header().definition).map((it) => [it.name, it.node.node]),
    );
    const cases: Found[] = [];
    for (const judgement of judgementsIn(reader.events())) {
      cases.push(...casesIn(run, kinds.get(judgement.call.node), judgement));
    }
    return cases;
  }
}
