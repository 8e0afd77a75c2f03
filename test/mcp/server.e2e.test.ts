import { existsSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { docket, folder, MAIN } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const HOST = `
import { writeFileSync } from "node:fs";
export default {
  async agent({ state }) {
    console.log("a host's chatter must not reach the protocol");
    if (state.name === "nobody") throw new Error("no such person");
    return { value: { text: state.greeting + ", " + state.name } };
  },
  tools: {
    ping: { repeatable: true, run: () => "pong" },
    hang: { repeatable: true, run: (_, { signal }) => new Promise(() => { signal.onabort = () => writeFileSync("aborted", ""); writeFileSync("started", ""); }) },
  },
};`;

const greet = document(
  [
    {
      node: "escalate",
      label: "stop",
      when: 'name == "boss"',
      kind: "vip",
      reason: "Greet them yourself.",
    },
    agentNode("draft", { state: ["name", "greeting"], out: "Note" }),
    {
      node: "ask",
      label: "approve",
      when: 'name == "shy"',
      question: "Send it?",
      out: { type: "boolean" },
    },
  ],
  {
    name: "greet people",
    description: "Greets.",
    schemas: {
      Text: { type: "string" },
      Note: {
        type: "object",
        required: ["text"],
        properties: { text: { $ref: "#/schemas/Text" } },
      },
    },
    input: {
      type: "object",
      required: ["name"],
      properties: {
        name: { $ref: "#/schemas/Text" },
        greeting: { type: "string", default: "Hello" },
      },
    },
    output: "Note",
    result: "{draft}",
  },
);

async function connect(...args) {
  const cwd = folder({
    "flows/greet.json": greet,
    "flows/notes.json": { steps: 1 },
    "host.mjs": HOST,
  });
  const client = new Client({ name: "test", version: "1" });
  client.onerror = vi.fn();
  const command = [MAIN, "mcp", "flows", "--host", "host.mjs", ...args];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: command, cwd, stderr: "ignore" }),
  );
  onTestFinished(() => client.close());
  // Listing makes the client check each result against its tool's output schema.
  const { tools } = await client.listTools();
  const call = (name, given, options) =>
    client.callTool({ name, arguments: given }, undefined, options);
  return { cwd, client, tools, call };
}

test("a workflow is a typed tool, whose every ending comes back as such", async () => {
  const { client, tools, call } = await connect();
  expect(tools.map(({ name }) => name)).toEqual(["greet_people", "answer"]);
  expect(tools[0]).toMatchObject({ description: "Greets.", inputSchema: { required: ["name"] } });
  expect(tools[0].outputSchema.properties.output.required).toEqual(["text"]);

  const onprogress = vi.fn();
  const done = await call("greet_people", { name: "Ada" }, { onprogress });
  expect(done.structuredContent).toMatchObject({
    status: "complete",
    output: { text: "Hello, Ada" },
  });
  expect(JSON.parse(done.content[0].text)).toEqual(done.structuredContent);
  expect(onprogress).toHaveBeenCalledWith(expect.objectContaining({ message: "Running draft" }));

  expect(await call("greet_people", { name: "boss" })).toMatchObject({
    isError: false,
    structuredContent: {
      runId: expect.any(String),
      status: "escalated",
      escalation: { kind: "vip" },
    },
  });
  expect(await call("greet_people", { name: "nobody" })).toMatchObject({
    isError: true,
    structuredContent: { status: "failed" },
  });
  expect(await call("greet_people", { name: 7 })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('"name" must be text') }],
  });
  expect(client.onerror.mock.calls.filter(([error]) => error instanceof SyntaxError)).toEqual([]);
});

test("an open question is answered through a tool, and a bad answer leaves it open", async () => {
  const { cwd, call } = await connect();
  const { runId, questions } = (await call("greet_people", { name: "shy" })).structuredContent;
  expect(questions).toMatchObject([{ address: "approve", question: "Send it?" }]);
  expect((await call("answer", { runId, answers: { approve: "maybe" } })).isError).toBe(true);
  const { structuredContent } = await call("answer", { runId, answers: { approve: true } });
  expect(structuredContent).toMatchObject({ status: "complete", usage: { agentSessions: 1 } });

  await docket(
    ["run", "flows/greet.json", "--host", "host.mjs", "--set", "name=shy", "--run-id", "mine"],
    { cwd },
  );
  expect((await call("answer", { runId: "mine", answers: { approve: true } })).isError).toBe(true);
});

test("an author can validate, plan and run, within the host's budget and with no files", async () => {
  const { client, tools, call } = await connect("--author", "--budget", "toolCalls=2");
  expect(tools.find(({ name }) => name === "run").description).toContain("ping");
  const pings = {
    node: "map",
    label: "pings",
    items: "{list}",
    maxItems: 5,
    body: { node: "tool", label: "ping", tool: "ping" },
  };
  const workflow = document(pings, { budget: { toolCalls: 100 }, result: "{pings}" });

  expect(
    (await call("validate", { workflow: "version: 1\nname: x\nstpes: []" })).structuredContent,
  ).toMatchObject({
    valid: false,
    diagnostics: [{ code: "unknown-key", line: 3 }],
  });
  expect((await call("plan", { workflow })).structuredContent.toolCalls).toEqual({
    min: 0,
    max: 5,
  });
  expect(
    (await call("run", { workflow, input: { list: [1, 2] } })).structuredContent.output,
  ).toEqual(["pong", "pong"]);
  expect(
    (await call("run", { workflow, input: { list: [1, 2, 3] } })).structuredContent.error.code,
  ).toBe("budget_exhausted");
  expect(
    await call("run", {
      workflow: document(agentNode("a", { instructions: { file: "host.mjs" } })),
    }),
  ).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("file-reference") }],
  });
  expect((await client.readResource({ uri: "docket://spec/nodes.md" })).contents[0].text).toContain(
    "## router",
  );
});

test("the client's cancellation reaches the tool", async () => {
  const { cwd, call } = await connect("--author");
  const controller = new AbortController();
  const calling = call(
    "run",
    { workflow: document({ node: "tool", label: "hang", tool: "hang" }) },
    { signal: controller.signal },
  );
  await expect.poll(() => existsSync(join(cwd, "started")), { timeout: 20_000 }).toBe(true);
  controller.abort();
  await expect(calling).rejects.toThrow();
  await expect.poll(() => existsSync(join(cwd, "aborted")), { timeout: 20_000 }).toBe(true);
});

test.each([
  [[], "Name the workflows"],
  [["."], "no workflow"],
  [["--author", "--budget", "tokens=1"], "tokens"],
])("mcp %j is refused at once", async (args, message) => {
  const { code, stderr } = await docket(["mcp", ...args]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("workflows whose names have no Latin letters are separate tools", async () => {
  const more = folder({
    "a.json": { ...greet, name: "返金" },
    "b.json": { ...greet, name: "注文" },
  });
  const { tools } = await connect(more);
  expect(tools.slice(1, 3)).toMatchObject(
    ["返金", "注文"].map((title) => ({ title, name: expect.stringMatching(/^workflow_\w{8}$/) })),
  );
});
