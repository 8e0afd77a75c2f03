// The call at one address: what came back, what was asked, and the attempts that failed.
import type { JSX } from "preact";
import type { Json } from "../../base/json.js";
import type { Call, Reply } from "../../protocol/calls.js";
import type { JudgeReply, Turn } from "../../protocol/host.js";
import type { Entry } from "../../runs/tree/entry.js";
import { JudgeAnswers } from "./answers.js";
import type { LoadedRun } from "./loaded-run.js";
import { Section } from "./parts.js";
import { Exact, Value } from "./value.js";

type Shown = [title: string, value: Json | undefined];

function latestMessage(turn: Turn | undefined): Shown[] {
  if (!turn) return [];
  if ("results" in turn) return [["Tool results it got", turn.results]];
  return ["feedback" in turn ? ["Feedback it got", turn.feedback] : ["New state", turn.state]];
}

function requestOf({ kind, request }: Call): Shown[] {
  switch (kind) {
    case "agent":
      return [
        ...latestMessage(request.history.at(-1)),
        ["Instructions", request.instructions],
        ["State it saw", request.state],
      ];
    case "judge":
      return [["State it saw", request.state]];
    case "tool":
      return [["Arguments", request.args]];
    case "ask":
      return [
        ["Question", request.question],
        ["State shown", request.state],
      ];
  }
}

export function Values({ values }: { values: Shown[] }): JSX.Element {
  const sections = values.map(
    ([title, value]) =>
      value !== undefined && (
        <Section key={title} title={title}>
          <Value value={value} />
        </Section>
      ),
  );
  return <>{sections}</>;
}

function ReplyOf({ call, reply }: { call: Call; reply: Reply }): JSX.Element {
  if (call.kind === "judge" || "answers" in reply) {
    const questions = call.kind === "judge" ? call.request.questions : {};
    return (
      <Section title="Answers">
        <JudgeAnswers questions={questions} reply={reply as JudgeReply} />
      </Section>
    );
  }
  if ("value" in reply) return <Values values={[["Reply", reply.value]]} />;
  return (
    <Values
      values={[["Tools it asked for", reply.toolCalls.map(({ name, args }) => ({ name, args }))]]}
    />
  );
}

export function CallDetails({ run, entry }: { run: LoadedRun; entry: Entry }): JSX.Element | null {
  const handled = run.eventsOf(entry, "tool.handled").at(-1);
  if (handled)
    return (
      <Values
        values={[
          ["Result", handled.value],
          ["Arguments", handled.args],
        ]}
      />
    );
  const call = run.eventsOf(entry, "call.start").at(-1)?.call;
  if (!call) return null;
  const attempts = run.eventsOf(entry, "call.start", "call.retry", "call.end");
  const last = attempts.at(-1);
  const reply = last && "reply" in last ? last.reply : undefined;
  const errors = attempts.flatMap((it) => ("error" in it && it !== last ? [it.error] : []));
  return (
    <>
      {reply && <ReplyOf call={call} reply={reply} />}
      {errors.length > 0 && (
        <Section title="Earlier attempts">
          {errors.map(({ code, message }, index) => (
            <p key={index} class="notice rejected">
              {code}: {message}
            </p>
          ))}
        </Section>
      )}
      <Values values={requestOf(call)} />
      <Section title={entry.kind === "turn" ? `The call of ${entry.label}` : "The call"}>
        <Exact title="Exact request" value={call.request} />
        {reply && <Exact title="Exact reply" value={reply} />}
      </Section>
    </>
  );
}
