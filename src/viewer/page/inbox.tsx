// The open questions, and notices of answers that came too late.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { sameJson } from "../../base/json.js";
import { formatCount } from "../../runs/tree/describe.js";
import type { Fate, ListedQuestion } from "../replies.js";
import { request, usePolling, withQuery } from "./api.js";
import { wordFor } from "./inputs.js";
import { useMore } from "./parts.js";
import { linkTo } from "./place.js";
import { QuestionForm } from "./question-form.js";
import { useStored } from "./tab-storage.js";
import { type Asked, keyOf, type Notice, noteClosed, notices } from "./unsent.js";
import { Text, Value } from "./value.js";

const PAGE_SIZE = 200;

interface OpenQuestions {
  questions: ListedQuestion[];
  /** Set while there are more than these. */
  loadMore?(): void;
}

async function fetchQuestions(pages: number, runId?: string): Promise<[ListedQuestion[], boolean]> {
  const all: ListedQuestion[] = [];
  let after: string | undefined;
  for (let page = 0; page === 0 || (page < pages && after !== undefined); page++) {
    const { questions, next } = await request<{ questions: ListedQuestion[]; next?: string }>(
      withQuery("v1/questions", { runId, after, limit: PAGE_SIZE }),
    );
    all.push(...questions);
    after = next;
  }
  await noteClosed(all, runId);
  return [all, after !== undefined];
}

/** Those of one run, or of all. Undefined until they have loaded. */
export function useQuestions(runId?: string): OpenQuestions | undefined {
  const [pages, setPages] = useState(1);
  const { value } = usePolling(String(pages), () => fetchQuestions(pages, runId), 1000);
  const [questions = [], hasMore] = value ?? [];
  const count = questions.length > 0 ? `(${questions.length}${hasMore ? "+" : ""}) ` : "";
  useEffect(() => {
    document.title = `${count}Docket`;
  }, [count]);
  return value && { questions, loadMore: hasMore ? () => setPages(pages + 1) : undefined };
}

function Source({ asked: { workflow, runId, address } }: { asked: Asked }): JSX.Element {
  return (
    <small>
      {workflow} · <a href={linkTo({ run: runId })}>{runId}</a> · <code>{address}</code>
    </small>
  );
}

export function Inbox({ questions, loadMore }: OpenQuestions): JSX.Element | null {
  const [shown, more] = useMore(questions.length, 10, "questions");
  if (questions.length === 0 && !loadMore) return null;
  return (
    <section class="inbox">
      <h2>
        Inbox{" "}
        <span class="pill waiting">
          {formatCount(questions.length)}
          {loadMore && "+"}
        </span>
      </h2>
      {questions.slice(0, shown).map((question) => (
        <div key={keyOf(question)} class="card">
          <Source asked={question} />
          <QuestionForm question={question} />
        </div>
      ))}
      {more ||
        (loadMore && (
          <button type="button" class="link" onClick={loadMore}>
            Later questions…
          </button>
        ))}
    </section>
  );
}

function whatHappened(fate: Fate): string {
  if (fate.status === "expired") return "Its deadline passed.";
  if (fate.status !== "answered") return "The run no longer asks this.";
  return `Already answered ${fate.by === undefined ? "elsewhere" : `by ${fate.by}`}:`;
}

function NoticeCard({ asked, fate, unused }: Notice): JSX.Element {
  const given = fate.status === "answered" ? fate.value : undefined;
  const agrees = given !== undefined && unused !== undefined && sameJson(given, unused);
  const shown = (value: typeof given): JSX.Element | false =>
    value !== undefined && <Value value={typeof value === "boolean" ? wordFor(value) : value} />;
  return (
    <div class={`late notice ${agrees ? "complete" : "rejected"}`} role="alert">
      <Source asked={asked} />
      <p class="asked">
        <Text text={asked.question} first={200} />
      </p>
      <p>{whatHappened(fate)}</p>
      {shown(given)}
      {!agrees && unused !== undefined && <p>Your answer was not used:</p>}
      {!agrees && shown(unused)}
      <button type="button" onClick={() => notices.set(keyOf(asked), undefined)}>
        Dismiss
      </button>
    </div>
  );
}

export function Notices(): JSX.Element | null {
  const all = [...useStored(notices)];
  const section = useRef<HTMLElement>(null);
  const count = useRef(all.length);
  useEffect(() => {
    // The form that a new notice replaces may have been far below.
    if (all.length > count.current) section.current?.scrollIntoView({ block: "nearest" });
    count.current = all.length;
  }, [all.length]);
  if (all.length === 0) return null;
  return (
    <section ref={section} class="inbox" aria-label="Notices">
      {all.map(([key, notice]) => (
        <NoticeCard key={key} {...notice} />
      ))}
    </section>
  );
}
