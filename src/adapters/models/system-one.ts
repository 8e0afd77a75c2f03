// A judge on TypeSafe's Jev, or on any server that speaks the System One protocol.

import type { TypeSafeClient } from "@typesafe-ai/sdk";
import { LONGEST_WAIT_MS } from "../../base/duration.js";
import { messageOf } from "../../base/errors.js";
import { isFileReference } from "../../base/file-reference.js";
import { getOwn, isObject, type Json, mapValues, member, valueAt } from "../../base/json.js";
import { redact } from "../../base/secrets.js";
import { readAnswers } from "../../language/answers.js";
import type { Questions } from "../../language/questions.js";
import { CallError } from "../../protocol/call-error.js";
import type { JudgeReply, JudgeRequest } from "../../protocol/host.js";
import { keyOf, readAttachments, readerOf } from "./attachments.js";
import { excerpt, httpFailure } from "./failures.js";
import type { Endpoint } from "./providers.js";
import type { Fetch } from "./transport.js";
import { usageOf } from "./usage.js";
import { wellFormed } from "./well-formed.js";

/** The protocol has no field for examples, and answers each question apart, so each gets its own. */
function questionsWithExamples({ questions, examples = [] }: JudgeRequest): Questions {
  return mapValues(questions, (question, id) => {
    const lines = examples.flatMap(({ state, answers }) => {
      const answer = getOwn(answers, id);
      return answer === undefined ? [] : [JSON.stringify(wellFormed({ state, answer }))];
    });
    if (lines.length === 0) return question;
    const opening = "These examples are other states, each with its right answer:";
    return { ...question, instructions: [question.instructions, "", opening, ...lines].join("\n") };
  });
}

async function send(endpoint: Endpoint, request: JudgeRequest, fetch: Fetch): Promise<Json> {
  const { state, signal } = request;
  const { APIConnectionError, APIError, TypeSafeClient } = await import("@typesafe-ai/sdk");
  const client = new TypeSafeClient({
    apiKey: endpoint.apiKey,
    baseURL: endpoint.baseUrl,
    defaultHeaders: endpoint.headers,
    // The runtime does the retrying and the timing.
    retry: { maxRetries: 0 },
    timeout: LONGEST_WAIT_MS,
    logLevel: "off",
    fetch,
  });
  const body = wellFormed({
    model: endpoint.modelId,
    state,
    questions: questionsWithExamples(request),
  });
  try {
    const sent = body as Parameters<TypeSafeClient["systemOne"]>[0];
    return (await client.systemOne(sent, { signal })) as unknown as Json;
  } catch (error) {
    signal.throwIfAborted();
    const message = messageOf(error);
    if (error instanceof APIConnectionError) {
      // `fetch` says only "fetch failed", and keeps the reason in `cause`.
      const reason = (error.cause as Error | undefined)?.cause ?? error;
      throw httpFailure({ message: messageOf(reason) }, endpoint);
    }
    if (!(error instanceof APIError)) {
      throw new CallError("provider_error", excerpt(message, endpoint), { retryable: false });
    }
    const { status, headers } = error;
    const fault = { status, headers: Object.fromEntries(headers), body: error.body as Json };
    // The SDK's own message is cut short, perhaps in the middle of a key.
    throw httpFailure({ ...fault, message: JSON.stringify(error.body) ?? "" }, endpoint);
  }
}

/** Each server means something else by `confidence`. Without it, `readAnswers` computes ours. */
function withoutConfidence(answer: Json): Json {
  if (!isObject(answer)) return answer;
  const { confidence, ...rest } = answer;
  return rest;
}

/** The protocol has no attachments, so a text file's content goes in the state, beside its name. */
async function withTexts(endpoint: Endpoint, request: JudgeRequest): Promise<JudgeRequest> {
  const attachments = await readAttachments(readerOf(endpoint), request.state, request);
  function fill(value: Json): Json {
    if (Array.isArray(value)) return value.map(fill);
    if (!isObject(value)) return value;
    const attachment = isFileReference(value) && attachments.get(keyOf(value));
    if (attachment && "text" in attachment)
      return { name: attachment.file.name, text: attachment.text };
    return mapValues(value, fill);
  }
  return attachments.size === 0 ? request : { ...request, state: fill(request.state) };
}

export async function askSystemOne(
  endpoint: Endpoint,
  request: JudgeRequest,
  fetch: Fetch,
): Promise<JudgeReply> {
  const body = redact(
    await send(endpoint, await withTexts(endpoint, request), fetch),
    endpoint.secrets,
  );
  const count = (name: string): unknown => valueAt(body, ["usage", name]);
  const usage = await usageOf(
    { input: count("input_tokens"), output: count("output_tokens"), costUsd: count("cost") },
    endpoint,
    [endpoint.modelId],
  );
  const given = member(body, "answers");
  const model = member(body, "model");
  try {
    const answers = isObject(given) ? mapValues(given, withoutConfidence) : given;
    return {
      answers: readAnswers(request.questions, { answers } as JudgeReply),
      model: typeof model === "string" ? model : endpoint.modelId,
      usage,
      memo: { probabilities: "system-one" },
    };
  } catch (error) {
    throw new CallError("invalid_reply", messageOf(error), { usage, rejected: given });
  }
}
