// A scripted model server on loopback, and the requests and responses that the tests share.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { openHost } from "../../src/adapters/index.js";

export const KEY = "secret-0123456789-abcdef";

/** A response with a status. Anything else in a script is the body of a 200. */
export const failing = (status, body, headers = {}) => ({ http: { status, body, headers } });

/** Answers with each step in turn, then repeats the last. A step may be a function of the body. */
export async function modelServer(...script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const step = script[Math.min(requests.length, script.length - 1)];
    requests.push({ path: request.url, headers: request.headers, body });
    const answer = typeof step === "function" ? await step(body, response, request) : step;
    if (response.headersSent) return;
    const http = answer?.http ?? { status: 200, body: answer };
    response.writeHead(http.status, { "content-type": "application/json", ...http.headers });
    response.end(typeof http.body === "string" ? http.body : JSON.stringify(http.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

const PREFIXES = "OPENAI ANTHROPIC TYPESAFE OPENROUTER GEMINI OLLAMA LLAMA_CPP VLLM".split(" ");

/** Sends every built-in provider to `url`. */
export const addressesAt = (url) =>
  Object.fromEntries(PREFIXES.map((prefix) => [`${prefix}_BASE_URL`, url]));

/** A host whose default model is `model`, with every provider at one scripted server. */
export async function hostOn(model, script, config = {}, variables = (_url) => ({})) {
  const { url, requests } = await modelServer(...script);
  const keys = Object.fromEntries(PREFIXES.map((prefix) => [`${prefix}_API_KEY`, KEY]));
  const env = { ...addressesAt(url), ...keys, ...variables(url) };
  const host = await openHost({ config, env, models: { agent: model } });
  const { agent, judge } = host;
  return {
    host,
    requests,
    agent: (request) => agent(agentRequest(request)),
    judge: (questions, request) => judge(judgeRequest(questions, request)),
  };
}

const call = () => ({ address: "node", label: "node", signal: new AbortController().signal });

export const agentRequest = (request) => ({
  ...call(),
  instructions: "Do the job.",
  state: { topic: "tea" },
  tools: [],
  history: [],
  ...request,
});

export const judgeRequest = (questions, request) => ({
  ...call(),
  state: { text: "My card is gone." },
  questions,
  ...request,
});

/** An OpenAI chat completion. */
export function completion(message, choice = {}, usage = {}) {
  const fields = typeof message === "string" ? { content: message } : message;
  return {
    id: "chat-1",
    model: "real-model",
    choices: [
      { index: 0, message: { role: "assistant", ...fields }, finish_reason: "stop", ...choice },
    ],
    usage: { prompt_tokens: 100, completion_tokens: 20, ...usage },
  };
}

export const toolCall = (id, name, args, more = {}) => ({
  id,
  type: "function",
  function: { name, arguments: args },
  ...more,
});

/** An Anthropic message. */
export const message = (content, stop_reason = "end_turn") => ({
  type: "message",
  id: "msg-1",
  model: "real-model",
  content: typeof content === "string" ? [{ type: "text", text: content }] : content,
  stop_reason,
  usage: { input_tokens: 100, output_tokens: 20 },
});

/** A response of OpenAI's Responses API. */
export const response = (...output) => ({
  id: "r",
  created_at: 1,
  model: "real-model",
  output,
  usage: { input_tokens: 100, output_tokens: 20 },
});

export const outputMessage = (id, text, more) => ({
  type: "message",
  role: "assistant",
  id,
  content: [{ type: "output_text", text, annotations: [] }],
  ...more,
});

export const rejecting = (text, status = 400) => failing(status, { error: { message: text } });

/** Server-sent events. `ending` is the method of the response that is called after the last. */
export const streaming =
  (events, ending = "end") =>
  async (_body, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events) {
      await new Promise((sent) => response.write(`data: ${JSON.stringify(event)}\n\n`, sent));
    }
    if (ending === "destroy") response.socket.end();
    else if (ending) response[ending]();
  };

export const chunk = (delta, finish_reason = null) => ({
  model: "real-model",
  choices: [
    { index: 0, delta: typeof delta === "string" ? { content: delta } : delta, finish_reason },
  ],
});

/** The chunks of a whole chat completion. */
export const chunks = (...deltas) => [
  ...deltas.map((delta) => chunk(delta)),
  chunk({}, "stop"),
  { choices: [], usage: { prompt_tokens: 100, completion_tokens: 20 } },
];

export const search = {
  name: "search",
  description: "Finds pages.",
  parameters: { type: "object", properties: { query: { type: "string" } } },
};

/** The turn in which `reply`'s tools were run. */
export const searched = (reply, value = ["a page"]) => ({
  reply,
  results: reply.toolCalls.map(({ id, name }) => ({ id, name, value })),
});
