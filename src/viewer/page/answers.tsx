// A judge's answers, as a bar for each option.
import type { JSX } from "preact";
import { getOwn } from "../../base/json.js";
import type { Answer } from "../../language/answers.js";
import { type Answers, answerValue, confidenceOf, readAnswers } from "../../language/answers.js";
import type { Question, Questions } from "../../language/questions.js";
import type { JudgeReply } from "../../protocol/host.js";
import { useMore } from "./parts.js";
import { Value } from "./value.js";

interface Option {
  name: string;
  meaning?: string | null;
  share: number;
  chosen: boolean;
}

function optionsOf(question: Question, answer: Answer): Option[] {
  const value = String(answerValue(answer));
  const criteria = (question.criteria ?? {}) as Record<string, string | null>;
  if (answer.type === "noul") {
    return [
      { name: "yes", meaning: criteria.true, share: answer.noul, chosen: value === "true" },
      { name: "no", meaning: criteria.false, share: 1 - answer.noul, chosen: value === "false" },
    ];
  }
  const options = Object.entries(criteria).map(([name, meaning]) => {
    const share = getOwn(answer.probabilities, name) ?? 0;
    return { name, meaning, share, chosen: name === value };
  });
  // A score's levels have an order of their own.
  return answer.type === "score" ? options : options.sort((a, b) => b.share - a.share);
}

function Bars({
  id,
  question,
  answer,
}: {
  id: string;
  question: Question;
  answer: Answer;
}): JSX.Element {
  const options = optionsOf(question, answer);
  const [shown, more] = useMore(options.length, 10);
  return (
    <div class="answer">
      <p>{question.instructions}</p>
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
    </div>
  );
}

export function JudgeAnswers({
  questions,
  reply,
}: {
  questions: Questions;
  reply: JudgeReply;
}): JSX.Element {
  const asked = Object.entries(questions);
  const [shown, more] = useMore(asked.length, 10, "questions");
  let answers: Answers;
  try {
    answers = readAnswers(questions, reply);
  } catch {
    // The node has failed on it, and says why.
    return <Value value={"answers" in reply ? reply.answers : reply.value} />;
  }
  return (
    <>
      {asked.slice(0, shown).map(([id, question]) => (
        <Bars key={id} id={id} question={question} answer={getOwn(answers, id) as Answer} />
      ))}
      {more}
    </>
  );
}
