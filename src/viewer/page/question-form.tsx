// One open question, with a form that answers it.
import type { JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { messageOf } from "../../base/errors.js";
import { listOf } from "../../base/wording.js";
import type { ListedQuestion, Misfit } from "../replies.js";
import { post, Refused, withQuery } from "./api.js";
import { describePart, type Field, fieldOf } from "./fields.js";
import { formFor } from "./form-values.js";
import { Hints, Input } from "./inputs.js";
import { formatMoment } from "./parts.js";
import { SignedIn } from "./sign-in.js";
import { useStored } from "./tab-storage.js";
import {
  answerIn,
  keyOf,
  noteIfClosed,
  ROOT_NAME,
  sending,
  type Unsent,
  unsent,
} from "./unsent.js";
import { Exact, Text, Value } from "./value.js";

const AS_JSON: Field = { type: "json", title: "Answer", required: true };

function explain(field: Field, { path, problem }: Misfit): string {
  const { title, limits } = describePart(field, path);
  // A union's own error names no limit.
  return `${title} ${problem}${limits && problem.startsWith("fits none") ? ` (${limits})` : ""}.`;
}

function reasonsOf(error: unknown, field: Field): string[] {
  const misfits = error instanceof Refused ? (error.refusal.misfits ?? []) : [];
  const reasons = misfits.map((misfit) => explain(field, misfit));
  return reasons.length > 0 ? [...new Set(reasons)] : [messageOf(error)];
}

/** The same answer in the other way of writing it. JSON that the form cannot show is kept as it is. */
function switched(draft: Unsent, field: Field): Unsent {
  if (!draft.asJson) {
    const json = draft.json ?? JSON.stringify(answerIn(draft), null, 2);
    return { ...draft, json, asJson: true };
  }
  try {
    const value = answerIn(draft);
    const form = value === undefined ? undefined : formFor(field, ROOT_NAME, value);
    return { ...draft, form: form ?? draft.form, asJson: false };
  } catch {
    return { ...draft, asJson: false };
  }
}

export function QuestionForm({ question }: { question: ListedQuestion }): JSX.Element {
  const { runId, workflow, address, state, out, tool, dueAt } = question;
  const asked = { runId, workflow, address, question: question.question, out };
  const key = keyOf(asked);
  const current = (): Unsent => unsent.all.get(key) ?? { asked, form: {} };
  const draft = useStored(unsent).get(key) ?? current();
  const [stage, setStage] = useState<"open" | "sending" | "answered" | "retried">("open");
  const [reasons, setReasons] = useState<string[]>([]);
  const [blanks, setBlanks] = useState<string[]>([]);
  const permission = tool === undefined ? "answer" : "operate";
  const isAllowed = useContext(SignedIn).may.includes(permission);
  const field = fieldOf(out);

  function change(name: string, values: string[]): void {
    const latest = current();
    const form = { ...latest.form, [name]: values };
    unsent.set(key, latest.asJson ? { ...latest, json: values[0] } : { asked, form });
    setBlanks([]);
  }

  async function attempt(action: () => unknown): Promise<void> {
    setReasons([]);
    setBlanks([]);
    try {
      await action();
    } catch (error) {
      setReasons(reasonsOf(error, field));
    }
  }

  async function send(body: object, then: typeof stage): Promise<void> {
    setStage("sending");
    sending.add(key);
    try {
      await post(withQuery("api/answers", { id: runId }), body);
      unsent.set(key, undefined);
      setStage(then);
    } catch (error) {
      setStage("open");
      // This form goes when its question does, so an answer that came too late needs a notice.
      if (!(error instanceof Refused && (await noteIfClosed(current(), error.refusal))))
        throw error;
    } finally {
      sending.delete(key);
    }
  }

  async function answer(acceptsBlanks: boolean): Promise<void> {
    const blank: string[] = [];
    const value = answerIn(current(), blank);
    if (value === undefined) throw new Error("Give an answer first.");
    if (blank.length > 0 && !acceptsBlanks) setBlanks(blank);
    else await send({ answers: { [address]: value } }, "answered");
  }

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    attempt(() => answer(false));
  }

  if (stage === "answered") return <p class="notice complete">Answered. The run goes on.</p>;
  const disabled = stage === "sending" || !isAllowed;
  return (
    <form class="question" onSubmit={submit}>
      <p class="asked">
        <Text text={question.question} />
      </p>
      {state !== undefined && <Value value={state} />}
      {dueAt !== undefined && <small>It expires at {formatMoment(dueAt)}.</small>}
      <Hints field={draft.asJson ? AS_JSON : field} />
      <Input
        field={draft.asJson ? AS_JSON : field}
        name={ROOT_NAME}
        form={draft.asJson ? { [ROOT_NAME]: [draft.json ?? ""] } : draft.form}
        onChange={change}
      />
      {draft.asJson && <Exact title="The answer's schema" value={out} />}
      {reasons.length > 0 && (
        <div class="notice failed" role="alert">
          {reasons.map((reason) => (
            <p key={reason}>{reason}</p>
          ))}
        </div>
      )}
      {blanks.length > 0 && (
        <p class="notice rejected" role="alert">
          {listOf(blanks, "and")} {blanks.length === 1 ? "is" : "are"} blank.{" "}
          <button type="button" class="link" onClick={() => attempt(() => answer(true))}>
            Send it anyway
          </button>
        </p>
      )}
      {stage === "retried" && (
        <p class="notice rejected">Retried. If this stays here, its outcome is unknown again.</p>
      )}
      <div class="actions">
        <button type="submit" class="primary" disabled={disabled}>
          {tool === undefined ? "Answer and resume" : "Use this result"}
        </button>
        {tool !== undefined && (
          <button
            type="button"
            disabled={disabled}
            onClick={() => attempt(() => send({ retry: [address] }, "retried"))}
          >
            Retry the tool
          </button>
        )}
        {stage === "sending" && <small role="status">Sending…</small>}
        {!isAllowed && <small>Your token lacks the permission "{permission}".</small>}
        {field.type !== "json" && (
          <button
            type="button"
            class="link"
            onClick={() => attempt(() => unsent.set(key, switched(current(), field)))}
          >
            {draft.asJson ? "Use the form" : "Write JSON"}
          </button>
        )}
      </div>
    </form>
  );
}
