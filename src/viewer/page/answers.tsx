// A judge's answers, as a bar for each option.
import type { JSX } from "preact";
import { getOwn, type Json, valueAt } from "../../base/json.js";
import { type Answer, confidenceOf } from "../../language/answers.js";
import type { Question } from "../../language/questions.js";
import type { JudgeCall } from "../../protocol/calls.js";
import type { JudgeReply } from "../../protocol/host.js";
import { answersIn } from "../../protocol/judgements.js";
import type { Verdict } from "../../runs/tree/verdicts.js";
import { type CallCorrections, Correcting, useCorrections } from "./corrections.js";
import { likeliestFirst, optionsOf } from "./labels.js";
import { Mark, useMore } from "./parts.js";
import { Value } from "./value.js";

function Bars({
  id,
  question,
  answer,
  verdict,
  item,
  corrections,
}: {
  id: string;
  question: Question;
  answer: Answer;
  verdict?: Verdict;
  /** What a sift's question is about. */
  item?: Json;
  corrections?: CallCorrections;
}): JSX.Element {
  const listed = optionsOf(question, answer, verdict);
  // Yes and no, and a score's levels, have an order of their own.
  const options = answer.type === "choice" ? likeliestFirst(listed) : listed;
  const status = verdict?.passed ? "complete" : "rejected";
  const [shown, more] = useMore(options.length, 10);
  return (
    <div class="answer">
      <p>{question.instructions}</p>
      {item !== undefined && <Value value={item} />}
      {verdict && (
        <p class={`verdict notice ${status}`}>
          <Mark status={status} /> {verdict.text}
        </p>
      )}
      {options.slice(0, shown).map(({ name, meaning, share, chosen }) => (
        <div key={name} class={chosen ? "option chosen" : "option"}>
          <span>{name}</span>
          <meter value={share} aria-label={name} />
          <span class="share">{Math.round(share * 1000) / 10}%</span>
          {meaning && <small>{meaning}</small>}
        </div>
      ))}
      {more}
      <small>
        <code>{id}</code> · confidence {confidenceOf(answer).toFixed(2)}
      </small>
      {corrections && <Correcting id={id} options={options} corrections={corrections} />}
    </div>
  );
}

interface Props {
  runId: string;
  call: JudgeCall;
  reply: JudgeReply;
  /** By question id. */
  verdicts?: Map<string, Verdict>;
}

export function JudgeAnswers({ runId, call, reply, verdicts }: Props): JSX.Element {
  const corrections = useCorrections(runId, call.address);
  const { questions, state } = call.request;
  const asked = Object.entries(questions);
  const [shown, more] = useMore(asked.length, 20, "questions");
  const answers = answersIn(questions, reply);
  if (!answers) return <Value value={"answers" in reply ? reply.answers : reply.value} />;
  const itemOf = (id: string): Json | undefined => {
    const name = /^(item_\d+)\./.exec(id)?.[1];
    return name && valueAt(state, ["items", name]);
  };
  return (
    <>
      {asked.slice(0, shown).map(([id, question]) => (
        <Bars
          key={id}
          id={id}
          question={question}
          answer={getOwn(answers, id) as Answer}
          verdict={verdicts?.get(id)}
          item={itemOf(id)}
          corrections={corrections}
        />
      ))}
      {more}
    </>
  );
}
