// Any chat model as a judge. One request asks for every answer and for how likely it is. Where the
// server also gives the probabilities of its tokens, those are used instead of the model's word.

import { isObject, type Json, mapValues, member, toText } from "../../base/json.js";
import { redact } from "../../base/secrets.js";
import { quote } from "../../base/wording.js";
import type { Answer } from "../../language/answers.js";
import { computeConfidence } from "../../language/answers.js";
import { CallError } from "../../protocol/call-error.js";
import type { JudgeReply, JudgeRequest } from "../../protocol/host.js";
import { blameFiles, readAttachments, readerOf } from "./attachments.js";
import { type Chat, complete } from "./chat.js";
import { userMessage } from "./conversation.js";
import { excerpt } from "./failures.js";
import {
  type Asked,
  judgePrompt,
  judgeSchema,
  leastProbability,
  optionValues,
} from "./judge-prompt.js";
import { measure, tokensOf } from "./logprobs.js";
import { findJson } from "./reply-text.js";
import { wireNames } from "./wire-names.js";

const toSixPlaces = (value: number): number => Math.round(value * 1e6) / 1e6;

/** What the model gave its answer, with the rest spread evenly. */
function stated(asked: Asked, chosen: number, probability: Json | undefined): number[] | undefined {
  const { options } = asked;
  if (typeof probability !== "number") return undefined;
  if (probability < leastProbability(asked) || probability > 1) return undefined;
  const share = Math.max(probability, 1 / options.length);
  return options.map((_, index) => (index === chosen ? share : (1 - share) / (options.length - 1)));
}

function toAnswer(asked: Asked, chosen: number, exact: number[], isMeasured: boolean): Answer {
  const { question, options } = asked;
  const shares = exact.map(toSixPlaces);
  if (question.type === "noul") {
    const [yes = 0] = shares;
    // Even odds count as a yes, which a "no" must not turn into.
    return { type: "noul", noul: yes === 0.5 && options[chosen] === false ? 0.499999 : yes };
  }
  const probabilities = Object.fromEntries(options.map((option, at) => [option, shares[at]]));
  const spread = { probabilities, confidence: computeConfidence(question, probabilities) };
  if (question.type === "score") {
    // An even spread is no evidence, and would pull a stated level towards the middle.
    const mean = exact.reduce((total, share, level) => total + share * level, 0);
    return { type: "score", score: isMeasured ? toSixPlaces(mean) : chosen, ...spread };
  }
  const highest = Math.max(...shares);
  const likeliest = shares[chosen] === highest ? chosen : shares.indexOf(highest);
  return { type: "choice", choice: options[likeliest] as string, ...spread };
}

export async function askChat(chat: Chat, request: JudgeRequest): Promise<JudgeReply> {
  const keys = wireNames(Object.keys(request.questions));
  const questions = mapValues(request.questions, (question, id): Asked => {
    return { key: keys.get(id) ?? id, question, options: optionValues(question) };
  });
  const reader = readerOf(chat);
  const attachments = await readAttachments(reader, request.state, request);
  const response = await complete(chat, {
    prompt: [
      ...judgePrompt(questions, request.examples),
      userMessage(request.state, [...attachments.values()]),
    ],
    schema: judgeSchema(Object.values(questions)),
    measured: true,
    signal: request.signal,
  }).catch((error) => {
    throw blameFiles(error, reader, attachments);
  });
  const given = findJson(response.text);
  const tokens = tokensOf(response);
  const sources = new Set<string>();

  function malformed(problem: string, said: Json): never {
    const message = `${chat.name} ${problem}. It said: ${excerpt(toText(said), chat)}`;
    const rejected = redact(response.text, chat.secrets);
    throw new CallError("invalid_reply", message, { usage: response.details.usage, rejected });
  }

  const answers = mapValues(questions, (asked, id) => {
    const entry =
      member(given, asked.key) ?? malformed(`did not answer ${quote(id)}`, response.text);
    const answer = isObject(entry) ? entry.answer : entry;
    // A model without a grammar may write the option "1" as a number, or true as text.
    const chosen = asked.options.findIndex(
      (option) => typeof answer !== "object" && answer !== undefined && `${option}` === `${answer}`,
    );
    if (chosen < 0) malformed(`answered ${quote(id)} with none of its options`, entry);
    const measured = measure(tokens, asked.key, asked.options, chosen);
    const shares =
      measured ??
      stated(asked, chosen, member(entry, "probability")) ??
      malformed(`gave ${quote(id)} no probability from ${leastProbability(asked)} to 1`, entry);
    sources.add(measured ? "logprobs" : "stated");
    return toAnswer(asked, chosen, shares, measured !== undefined);
  });
  const memo = { probabilities: sources.size > 1 ? "mixed" : [...sources].join() };
  return { answers, ...redact(response.details, chat.secrets), memo };
}
