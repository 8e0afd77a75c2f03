// The call at one address: what was asked, the attempts that failed, and what came back.
import type { JSX } from "preact";
import type { Json } from "../../base/json.js";
import type { Call } from "../../protocol/calls.js";
import type { JudgeReply, Turn } from "../../protocol/host.js";
import type { Learned } from "../../protocol/judgements.js";
import type { Entry } from "../../runs/tree/entry.js";
import { JudgeAnswers } from "./answers.js";
import { LabelLink } from "./labelling.js";
import type { LoadedRun } from "./loaded-run.js";
import { Section, useMore } from "./parts.js";
import { Exact, Value } from "./value.js";

export type Shown = [title: string, value: Json | undefined];

/** Of a longer conversation, the turns before these wait to be asked for. */
const LATEST_TURNS = 3;

const LEARNED: Record<Learned, string> = {
  local: "A learned judge answered locally. The real judge was not asked.",
  audit: "An audit: the real judge was asked, whatever the learned judge thought.",
};

function said(reply: Turn["reply"], title: string): Shown {
  if ("value" in reply) return [title, reply.value];
  return ["Tools it asked for", reply.toolCalls.map(({ name, args }) => ({ name, args }))];
}

function heard(turn: Turn): Shown {
  if ("results" in turn) return ["Tool results it got", turn.results];
  return "feedback" in turn ? ["Feedback it got", turn.feedback] : ["New state", turn.state];
}

function History({ history }: { history: Turn[] }): JSX.Element {
  const [shown, more] = useMore(history.length, LATEST_TURNS, "earlier turns");
  const first = Math.max(0, history.length - shown);
  return (
    <>
      {more}
      {history.slice(first).map((turn, offset) => (
        <Values key={first + offset} values={[said(turn.reply, "Earlier reply"), heard(turn)]} />
      ))}
    </>
  );
}

function requestOf({ kind, request }: Call): Shown[] {
  switch (kind) {
    case "agent":
      return [
        ["Instructions", request.instructions],
        ["State it saw", request.state],
      ];
    case "judge":
      return [
        ["State it saw", request.state],
        ["Examples it saw", request.examples as Json | undefined],
      ];
    case "tool":
      if (request.source === undefined) return [["Arguments", request.args]];
      return [
        ["Source", request.source],
        ["Input", request.args],
      ];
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

export function CallDetails({ run, entry }: { run: LoadedRun; entry: Entry }): JSX.Element | null {
  const handled = run.eventsOf(entry, "tool.handled").at(-1);
  if (handled)
    return (
      <Values
        values={[
          ["Arguments", handled.args],
          ["Result", handled.value],
        ]}
      />
    );
  const call = run.eventsOf(entry, "call.start").at(-1)?.call;
  if (!call) return null;
  const attempts = run.eventsOf(entry, "call.start", "call.retry", "call.end");
  const last = attempts.at(-1);
  const reply = last && "reply" in last ? last.reply : undefined;
  const failures = attempts.flatMap((it) => ("error" in it && it !== last ? [it] : []));
  const rejected = last && "error" in last ? last.rejected : undefined;
  return (
    <>
      {/* A judge's answers come with their questions, so they can stand first. */}
      {reply && call.kind === "judge" && (
        <Section title="Answers">
          {entry.learned && <p class="notice running">{LEARNED[entry.learned]}</p>}
          <JudgeAnswers
            runId={run.opening.runId}
            call={call}
            reply={reply as JudgeReply}
            verdicts={entry.verdicts}
          />
          <LabelLink workflow={run.opening.definition.name} node={call.node}>
            Label this judge's other answers ›
          </LabelLink>
        </Section>
      )}
      <Values values={requestOf(call)} />
      {call.kind === "agent" && <History history={call.request.history} />}
      {failures.length > 0 && (
        <Section title="Earlier attempts">
          {failures.map(({ error, rejected }, index) => (
            <div key={index}>
              <p class="notice rejected">
                {error.code}: {error.message}
              </p>
              {rejected !== undefined && <Exact title="Its reply" value={rejected} />}
            </div>
          ))}
        </Section>
      )}
      <Values values={[["Rejected reply", rejected]]} />
      {reply && "deadline" in reply && <p class="notice rejected">Nobody answered in time.</p>}
      {reply && call.kind !== "judge" && !("deadline" in reply) && (
        <Values values={[said(reply as Turn["reply"], "Reply")]} />
      )}
      <Section title={entry.kind === "turn" ? `The call of ${entry.label}` : "The call"}>
        <Exact title="Exact request" value={call.request} />
        {reply && <Exact title="Exact reply" value={reply} />}
      </Section>
    </>
  );
}
