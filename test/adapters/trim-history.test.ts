import { describe, expect, it } from "vitest";
import { agentNode, runSteps } from "../support/workflows.js";
import { completion, hostOn, rejecting, toolCall } from "./model-server.js";

const TURNS = 24;
const CONTEXT_BYTES = 12_000;
const page = "word ".repeat(200);

function serve({ messages }) {
  if (JSON.stringify(messages).length > CONTEXT_BYTES) return rejecting("Over the context length.");
  const read = messages.filter(({ role }) => role === "tool").length;
  return completion(read < TURNS ? { tool_calls: [toolCall(`c${read}`, "read", "{}")] } : "Done.");
}

async function runWith(vllm, state = { topic: "tea" }) {
  const { host, requests } = await hostOn("vllm/m", [serve], { providers: { vllm } });
  const node = agentNode("study", { state, tools: ["read"], maxTurns: 30 });
  const result = await runSteps([node], {
    host: { ...host, tools: { read: { run: () => page } } },
  });
  return { ...result, sent: requests.map(({ body }) => body.messages) };
}

describe("a session that outgrows the context", () => {
  it("fails, naming trimHistory", async () => {
    const { error } = await runWith({});
    expect(error).toMatchObject({
      code: "context_overflow",
      message: expect.stringContaining("trimHistory"),
    });
  });

  it.each([
    ["known", { contextSize: 4000 }, 0],
    ["unknown", {}, 1],
  ])("has its oldest results left out where the size is %s", async (_, settings, refusals) => {
    const { state, sent, events } = await runWith({ trimHistory: true, ...settings });
    expect([state.study, sent.length]).toEqual(["Done.", TURNS + 1 + refusals]);
    const last = sent.at(-1);
    expect(last.slice(0, 2)).toEqual(sent[0]);
    expect([last[3].content, last.at(-1).content]).toEqual([
      expect.stringContaining("left out"),
      page,
    ]);
    const { history } = events.findLast(({ type }) => type === "call.start").call.request;
    expect(history.map(({ results }) => results[0].value)).toEqual(Array(TURNS).fill(page));

    const extendsLast = (messages, at) =>
      JSON.stringify(messages).startsWith(JSON.stringify(sent[at]).slice(0, -1));
    expect(sent.slice(1).filter(extendsLast).length).toBeGreaterThan(TURNS / 2);
  });

  it("still fails if the state alone is too long", async () => {
    const { error, sent } = await runWith({ trimHistory: true }, { text: page.repeat(20) });
    expect([error.code, sent.length]).toEqual(["context_overflow", 1]);
  });
});
