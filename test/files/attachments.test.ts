// What each type of provider is really sent.
import { describe, expect, it } from "vitest";
import {
  completion,
  hostOn,
  KEY,
  message,
  outputMessage,
  rejecting,
  response,
  toolCall,
} from "../adapters/model-server.js";
import { document, runSteps } from "../support/workflows.js";
import { PDF, PNG, png, READ } from "./samples.js";

const [IMAGE, DOCUMENT] = [PNG.toString("base64"), PDF.toString("base64")];
const IMAGE_URL = `data:image/png;base64,${IMAGE}`;
const DOCUMENT_URL = `data:application/pdf;base64,${DOCUMENT}`;
const NOTE = 'Line "one"\nGrüße';
const files = () => [
  png(),
  new File([PDF], "Rechnung (1).pdf"),
  new File([`\uFEFF${NOTE}`], "note.txt"),
];

const gemini = (part) => ({
  candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
  usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1 },
});
const converse = (block, stopReason) => ({
  output: { message: { role: "assistant", content: [block] } },
  stopReason,
  usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 },
});

const CHAT = {
  says: completion,
  calls: completion({ tool_calls: [toolCall("1", "fetch", "{}")] }),
  parts: [
    { type: "image_url", image_url: { url: IMAGE_URL } },
    { type: "file", file: { filename: expect.stringMatching(/\.pdf$/), file_data: DOCUMENT_URL } },
  ],
};
const RESPONSES = {
  says: (text) => response(outputMessage("m", text)),
  calls: response({ type: "function_call", id: "f", call_id: "1", name: "fetch", arguments: "{}" }),
  parts: [
    { type: "input_image", image_url: IMAGE_URL },
    { type: "input_file", file_data: DOCUMENT_URL },
  ],
};
const ANTHROPIC = {
  // On Vertex, a reply is held to its schema by a tool.
  says:
    (text) =>
    ({ tools }) =>
      tools?.[0]?.name === "json"
        ? message(
            [{ type: "tool_use", id: "1", name: "json", input: JSON.parse(text) }],
            "tool_use",
          )
        : message(text),
  calls: message([{ type: "tool_use", id: "1", name: "fetch", input: {} }], "tool_use"),
  parts: [
    { type: "image", source: { type: "base64", media_type: "image/png", data: IMAGE } },
    { type: "document", source: { type: "base64", media_type: "application/pdf", data: DOCUMENT } },
  ],
};
const GEMINI = {
  says: (text) => gemini({ text }),
  calls: gemini({ functionCall: { name: "fetch", args: {} } }),
  parts: [
    { inlineData: { mimeType: "image/png", data: IMAGE } },
    { inlineData: { mimeType: "application/pdf", data: DOCUMENT } },
  ],
};
const BEDROCK = {
  says: (text) => converse({ text }, "end_turn"),
  calls: converse({ toolUse: { toolUseId: "1", name: "fetch", input: {} } }, "tool_use"),
  parts: [
    { image: { format: "png", source: { bytes: IMAGE } } },
    {
      document: {
        format: "pdf",
        name: expect.stringMatching(/^[\w-]+$/),
        source: { bytes: DOCUMENT },
      },
    },
  ],
};

function hostFor(type, script, model = "m") {
  const providers = { lab: { type, baseUrl: "${LAB}", stream: false, apiKeyEnv: "LAB_KEY" } };
  return hostOn(`lab/${model}`, script, { providers }, (url) => ({
    LAB: url,
    LAB_KEY: KEY,
    GOOGLE_VERTEX_PROJECT: "p",
    GOOGLE_VERTEX_ACCESS_TOKEN: KEY,
  }));
}

const everyPart = (value) =>
  typeof value === "object" && value !== null
    ? [value, ...Object.values(value).flatMap(everyPart)]
    : [value];

function expectAttached({ body }, parts) {
  const sent = everyPart(body);
  for (const part of parts) expect(sent).toContainEqual(expect.objectContaining(part));
  expect(
    sent.filter((part) => typeof part === "string" && part.includes(`\n${NOTE}`)),
  ).toHaveLength(1);
  expect(JSON.stringify(body).split(IMAGE)).toHaveLength(2);
}

const JUDGE = {
  node: "judge",
  label: "read",
  state: ["scan"],
  out: {
    type: "object",
    required: ["paid"],
    properties: { paid: { type: "boolean", description: "Is it paid?" } },
  },
};

describe.each([
  ["openai", "m", CHAT],
  ["openai-compatible", "m", CHAT],
  ["openai-responses", "m", RESPONSES],
  ["azure", "m", RESPONSES],
  ["anthropic", "m", ANTHROPIC],
  ["gemini", "m", GEMINI],
  ["vertex", "gemini-2.5-pro", GEMINI],
  ["vertex", "claude-sonnet-5-5", ANTHROPIC],
  ["bedrock", "m", BEDROCK],
])("a provider of the type %s, with the model %s,", (type, model, { says, calls, parts }) => {
  it("gets the files in an agent's state, each once", async () => {
    const { host, requests } = await hostFor(type, [says("Seen.")], model);
    const { state, error } = await runSteps([READ], { host, input: { scan: [...files(), png()] } });
    expect(error ?? state.read).toBe("Seen.");
    expectAttached(requests[0], parts);
  });

  it("gets those in a tool's result", async () => {
    const { host, requests } = await hostFor(type, [calls, says("Seen.")], model);
    host.tools.fetch = { run: files };
    const { state, error } = await runSteps([{ ...READ, state: {}, tools: ["fetch"] }], { host });
    expect(error ?? state.read).toBe("Seen.");
    expectAttached(requests[1], parts);
  });

  it("gets those in a judge's state", async () => {
    const answer = says('{"paid":{"answer":true,"probability":0.9}}');
    const { host, requests } = await hostFor(type, [answer], model);
    const { state, error } = await runSteps([JUDGE], { host, input: { scan: files() } });
    expect(error ?? state.read).toEqual({ paid: true });
    expectAttached(requests[0], parts);
  });
});

it("a System One judge gets a text file's content in its state", async () => {
  const { host, requests } = await hostFor("system-one", [
    { answers: { paid: { type: "noul", noul: 0.9 } } },
  ]);
  await runSteps([JUDGE], { host, input: { scan: files()[2] } });
  expect(requests[0].body.state).toEqual({ scan: { name: "note.txt", text: NOTE } });
});

describe("a file that the model cannot take", () => {
  it.each([
    ["openai/m", new File(["PK"], "a.zip"), READ, "It takes only text files, image/png"],
    ["ollama/m", files()[1], READ, "application/pdf"],
    ["typesafe/m", png(), JUDGE, "It takes only text files."],
    ["openai/m", new File([Buffer.from("é", "latin1")], "a.txt"), READ, "Save it as UTF-8"],
  ])("fails the node of %s with no request (%#)", async (model, scan, node, cause) => {
    const { host, requests } = await hostOn(model, [completion("Seen.")]);
    const { error } = await runSteps([node], { host, input: { scan } });
    expect(error).toMatchObject({ code: "unsupported_file", address: "read" });
    expect(error.message).toContain(`${model} cannot take the file "${scan.name}"`);
    expect(error.message).toContain(cause);
    expect(requests).toEqual([]);
  });

  it.each([
    rejecting("Invalid content type. image_url is only supported by certain models."),
    rejecting("image input is not supported - hint: you may need to provide the mmproj", 500),
  ])("is named when the server refuses it, and is not sent again (%#)", async (refusal) => {
    const { host, requests } = await hostOn("vllm/m", [refusal]);
    const { error } = await runSteps([READ], { host, input: { scan: png() } });
    expect(error.code).toBe("unsupported_file");
    expect(error.message).toContain('vllm/m cannot take the file "scan.png"');
    expect(requests).toHaveLength(1);
  });
});

describe("a file of the input that a later node's model cannot take", () => {
  const first = { ...READ, label: "first", state: {} };
  const input = { scan: new File(["PK"], "a.zip") };

  it("refuses the run before an earlier node is paid for", async () => {
    const { host, requests } = await hostOn("openai/m", [completion("Seen.")]);
    await expect(runSteps([first, READ], { host, input })).rejects.toMatchObject({
      code: "unsupported_file",
      message: expect.stringContaining('"read" would fail. openai/m cannot take the file "a.zip"'),
    });
    expect(requests).toEqual([]);
  });

  const item = { ...READ, state: ["item"] };
  const map = (body, fields) => ({ node: "map", label: "m", items: "{scans}", body, ...fields });
  const child = (steps, input) => ({
    node: "workflow",
    label: "w",
    input,
    workflow: document(steps),
  });
  const several = { ...input, scans: [png(), input.scan] };
  const out = { type: "object", properties: { ok: { type: "boolean", description: "Is it?" } } };

  it.each([
    ["a later item of a map", [map(item)]],
    ["a loop", [{ node: "loop", label: "l", until: "true", maxIters: 2, body: [first, READ] }]],
    ["a parallel", [{ node: "parallel", label: "p", branches: [READ, first] }]],
    ["a child", [first, child(READ, "{$}")]],
    ["a child of an item", [first, map(child(READ, { scan: "{item}", note: "{first}" }))]],
    ["a sift", [first, { node: "sift", label: "read", items: "{scans}", out }]],
  ])("is followed into %s", async (_, steps) => {
    const { host, requests } = await hostOn("openai/m", [completion("Seen.")]);
    await expect(runSteps(steps, { host, input: several })).rejects.toThrow(
      '"read" would fail. openai/m cannot take the file "a.zip"',
    );
    expect(requests).toEqual([]);
  });

  it("is also known by its content, if it is text in another encoding", async () => {
    const { host, requests } = await hostOn("openai/m", [completion("Seen.")]);
    const scan = new File([Buffer.from("café", "latin1")], "menu.csv");
    await expect(runSteps([first, READ], { host, input: { scan } })).rejects.toMatchObject({
      code: "unsupported_file",
      message: expect.stringMatching(/"menu.csv".*Save it as UTF-8/),
    });
    expect(requests).toEqual([]);
  });

  it.each([
    ["is skipped", [first, { ...READ, when: "scan.size > 9" }]],
    ["catches the error", [first, { ...READ, failedAs: "problem" }]],
    ["sees only its name", [first, { ...READ, state: { name: "{scan.name}" } }]],
    ["sees another value by then", [{ ...first, as: "scan" }, READ]],
    ["is in a map that collects errors", [first, map(item, { itemErrorsAs: "problems" })]],
    ["sees an item of that name", [first, map(READ, { items: [1, 2], itemAs: "scan" })]],
    ["is in a child that gets another value", [first, child(READ, { scan: "{first}" })]],
    ["comes after an end", [first, { node: "end", label: "stop", when: "scan.size < 9" }, READ]],
  ])("is no obstacle if that node %s", async (_, steps) => {
    const { host } = await hostOn("openai/m", [completion("Seen.")]);
    expect((await runSteps(steps, { host, input: several })).status).toBe("complete");
  });
});
