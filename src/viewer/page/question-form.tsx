// One open question, with a form that answers it and so resumes its run.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../base/errors.js";
import type { OpenQuestion } from "../../protocol/outcome.js";
import type { Decision } from "../source.js";
import { request } from "./api.js";
import { type Field, fieldOf, readField } from "./fields.js";
import { Input } from "./inputs.js";
import { formatMoment } from "./parts.js";
import { Exact, Text, Value } from "./value.js";

const AS_JSON: Field = { type: "json", title: "Answer", required: true };
const NAME = "answer";

export function QuestionForm({
  runId,
  question,
}: {
  runId: string;
  question: OpenQuestion;
}): JSX.Element {
  const { address, state, out, tool, dueAt } = question;
  const [asJson, setAsJson] = useState(false);
  const [stage, setStage] = useState<"open" | "sending" | "answered" | "retried">("open");
  const [refusal, setRefusal] = useState<string>();
  const fitted = fieldOf(out);
  const field = asJson ? AS_JSON : fitted;

  async function send(decide: () => Decision): Promise<void> {
    setRefusal(undefined);
    setStage("sending");
    try {
      const decision = decide();
      await request("answer", decision);
      setStage("retry" in decision ? "retried" : "answered");
    } catch (error) {
      setRefusal(messageOf(error));
      setStage("open");
    }
  }

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    send(() => {
      const value = readField(field, NAME, form);
      if (value === undefined) throw new Error("Give an answer first.");
      return { runId, address, value };
    });
  }

  if (stage === "answered") return <p class="notice complete">Answered. The run goes on.</p>;
  return (
    <form class="question" onSubmit={submit}>
      <p class="asked">
        <Text text={question.question} />
      </p>
      {state !== undefined && <Value value={state} />}
      {dueAt !== undefined && <small>It expires at {formatMoment(dueAt)}.</small>}
      {field.help && <small>{field.help}</small>}
      <Input key={field.type} field={field} name={NAME} />
      {asJson && <Exact title="The answer's schema" value={out} />}
      {refusal && (
        <p class="notice failed" role="alert">
          {refusal}
        </p>
      )}
      {stage === "retried" && (
        <p class="notice rejected">Retried. If this stays here, its outcome is unknown again.</p>
      )}
      <div class="actions">
        <button type="submit" class="primary" disabled={stage === "sending"}>
          {tool === undefined ? "Answer and resume" : "Use this result"}
        </button>
        {tool !== undefined && (
          <button
            type="button"
            disabled={stage === "sending"}
            onClick={() => send(() => ({ runId, address, retry: true }))}
          >
            Retry the tool
          </button>
        )}
        {stage === "sending" && <small role="status">Resuming…</small>}
        {fitted.type !== "json" && (
          <button type="button" class="link" onClick={() => setAsJson(!asJson)}>
            {asJson ? "Use the form" : "Write JSON"}
          </button>
        )}
      </div>
    </form>
  );
}
