import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openHost } from "../../src/adapters/index.js";
import { openStore, parse, resume } from "../../src/index.js";
import { folder } from "../support/cli.js";
import { document, runSteps } from "../support/workflows.js";
import { agent, FILE, PDF, PNG, png, READ, referenceTo, SCAN, TAKES_SCAN } from "./samples.js";

const BASE64 = PNG.toString("base64");
const rest = TAKES_SCAN;

function newStore() {
  const store = openStore(folder());
  onTestFinished(() => store.close());
  return store;
}

const storedFiles = ({ directory }) =>
  readdirSync(join(directory, "journal.db-files")).filter((name) => name !== "incoming");

describe("the schema name File", () => {
  it("yields to a workflow's own", async () => {
    const own = { ...rest, schemas: { File: { type: "string" } } };
    const result = await runSteps([READ], {
      rest: own,
      input: { scan: "a.png" },
      host: { agent: async ({ state }) => ({ value: state.scan }) },
    });
    expect(result.state.read).toBe("a.png");
  });

  it("adds nothing to a workflow that does not use it", async () => {
    expect((await parse(document([READ]))).definition.schemas).toEqual({});
  });

  it("gives the checker a file's fields", async () => {
    const steps = [{ ...READ, state: { name: "{scan.nmae}" } }];
    await expect(parse(document(steps, rest))).rejects.toThrow(/Did you mean "name"/);
  });
});

describe.each([
  ["with a journal", newStore],
  ["with no journal", () => undefined],
])("a run %s", (_, storeOf) => {
  it("keeps a File's bytes out of its state and events, and lets an adapter read them", async () => {
    const read = vi.fn(async ({ state, readFile }) => {
      const file = await readFile(state.scan);
      expect([file.name, file.type]).toEqual(["scan.png", "image/png"]);
      expect(Buffer.from(await file.arrayBuffer())).toEqual(PNG);
      return { value: "Seen." };
    });
    const options = { rest, input: { scan: png() }, store: storeOf(), host: { agent: read } };
    const result = await runSteps([READ], options);
    expect(result.state).toEqual({ scan: SCAN, read: "Seen." });
    expect(JSON.stringify(result.events)).not.toContain(BASE64);
  });

  it("takes files from a tool, at any depth", async () => {
    const tools = { fetch: { run: () => ({ pages: [png()] }) } };
    const steps = [
      { node: "tool", label: "fetch", tool: "fetch" },
      { ...READ, state: { scan: "{fetch.pages.0}" } },
    ];
    const { state } = await runSteps(steps, { store: storeOf(), host: { agent, tools } });
    expect(state).toEqual({ fetch: { pages: [SCAN] }, read: BASE64 });
  });

  it.each([
    ["code", { node: "code", label: "scan", as: "scan", code: `() => (${JSON.stringify(SCAN)})` }],
    ["a tool", { node: "tool", label: "scan", tool: "name" }],
  ])("cannot read another run's file by a reference from %s", async (_, forge) => {
    const store = storeOf();
    await runSteps([READ], { rest, input: { scan: png() }, store, host: { agent } });
    const host = {
      agent: vi.fn(agent),
      tools: {
        name: { run: () => SCAN },
        peek: {
          run: ({ scan }, { readFile }) => readFile(scan),
        },
      },
    };
    const peek = { node: "tool", label: "peek", tool: "peek", args: { scan: "{scan}" } };
    for (const reader of [READ, peek]) {
      const { error } = await runSteps([forge, reader], { store, host });
      expect(error).toMatchObject({ code: "unknown_file", address: reader.label });
    }
    expect(host.agent).not.toHaveBeenCalled();
  });

  it.each([
    ["a path", "package.json", "invalid_input", /"scan" must be a file.*not read as a path/],
    ["an empty file", new File([], "none.pdf"), "empty_file", /"none.pdf" is empty/],
    ["a reference to nothing", SCAN, "unknown_file", /"scan.png" is not stored/],
    [
      "a file over the limit",
      new File(Array(251).fill(new Blob([new Uint8Array(2 ** 20)])), "huge.pdf"),
      "file_too_large",
      /"huge.pdf" is larger than the limit of 250 MB/,
    ],
  ])("refuses %s before it starts", async (_, scan, code, message) => {
    const started = runSteps([READ], { rest, input: { scan }, store: storeOf(), host: { agent } });
    await expect(started).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });
});

describe("a stored run's files", () => {
  it("are there on resume, those of an answer too", async () => {
    const store = newStore();
    const steps = [
      { node: "ask", label: "more", question: "Another?", out: "File" },
      READ,
      { ...READ, label: "again", state: { scan: "{more}" } },
    ];
    const host = { agent };
    const { runId } = await runSteps(steps, { rest, input: { scan: png() }, store, host });
    const answers = { more: new File([PDF], "more.pdf") };
    const { state } = await resume(runId, { store, host, answers });
    expect([state.read, state.again]).toEqual([BASE64, PDF.toString("base64")]);
  });

  it("decide whether a reply is reused", async () => {
    const options = { rest, store: newStore(), host: { agent: vi.fn(agent) } };
    const { runId: reuse } = await runSteps([READ], { ...options, input: { scan: png() } });
    await runSteps([READ], { ...options, reuse, input: { scan: png() } });
    expect(options.host.agent).toHaveBeenCalledTimes(1);
    await runSteps([READ], {
      ...options,
      reuse,
      input: { scan: new File([PNG, "!"], "scan.png") },
    });
    expect(options.host.agent).toHaveBeenCalledTimes(2);
  });

  it("are stored once, and go with the last run that has them", async () => {
    const store = newStore();
    const options = { rest, store, host: { agent } };
    const first = await runSteps([READ], { ...options, input: { scan: png() } });
    const second = await runSteps([READ], { ...options, input: { scan: first.state.scan } });
    expect(second.state.read).toBe(BASE64);
    store.remove(first.runId);
    expect(storedFiles(store)).toHaveLength(1);
    store.remove(second.runId);
    expect(storedFiles(store)).toEqual([]);
  });
});

it.each([
  [new File([PNG], "misnamed.JPG", { type: "image/jpeg" }), "image/png"],
  [new File(["a,b"], "ROWS.CSV"), "text/csv"],
  [new File(["a"], "note", { type: "text/markdown; charset=utf-8" }), "text/markdown"],
  [new File(["print(1)"], "job.py"), "text/plain"],
  [new Blob([new Uint8Array([0, 200])]), "application/octet-stream"],
])(
  "a file's type comes from its content, then its own word, then its name (%#)",
  async (scan, type) => {
    const { state } = await runSteps([READ], { input: { scan }, host: { agent } });
    expect(state.scan.mediaType).toBe(type);
  },
);

it("a tool whose file cannot be kept does not run again", async () => {
  const huge = new File(Array(251).fill(new Blob([new Uint8Array(2 ** 20)])), "huge.pdf");
  const tools = { send: { run: vi.fn(() => huge) } };
  const steps = [{ node: "tool", label: "send", tool: "send", retry: { attempts: 3 } }];
  const options = { store: newStore(), host: { tools } };
  const { runId, error } = await runSteps(steps, options);
  expect(error.message).toContain('"huge.pdf" is larger');
  await resume(runId, options);
  expect(tools.send.run).toHaveBeenCalledTimes(1);
});

it("a result that is cut short for a model keeps its files", async () => {
  const tools = { fetch: { run: () => ["x".repeat(200_000), png()] } };
  const turn = async ({ history }) =>
    history.length === 0
      ? { toolCalls: [{ id: "1", name: "fetch", args: {} }] }
      : { value: history[0].results[0].value.files[0] };
  const steps = [{ ...READ, state: {}, tools: ["fetch"], out: FILE }];
  expect((await runSteps(steps, { host: { agent: turn, tools } })).state.read).toEqual(SCAN);
});

describe("read-file and write-file", () => {
  const take = (path) => ({ node: "tool", label: "take", tool: "read-file", args: { path } });
  const place = (path) => ({
    ...take(),
    label: "place",
    tool: "write-file",
    args: { path, file: "{take}" },
  });

  it("move a file out of the workspace and back, byte for byte", async () => {
    const workspace = folder({ "in/a.pdf": PDF });
    const host = await openHost({ workspace });
    const { state } = await runSteps([take("in/a.pdf"), place("out/b.pdf")], { host });
    expect(state.take).toEqual(referenceTo(PDF, "a.pdf", "application/pdf"));
    expect(readFileSync(join(workspace, "out/b.pdf"))).toEqual(PDF);
  });

  it.each([
    [[take("../a.pdf")], "outside the workspace"],
    [[take(".env")], "may hold keys"],
    [[take("a.pdf"), place("../b.pdf")], "outside the workspace"],
  ])("stay inside it (%#)", async (steps, cause) => {
    const root = folder({ "a.pdf": PDF, "work/a.pdf": PDF, "work/.env": "A=1" });
    const host = await openHost({ workspace: join(root, "work") });
    expect((await runSteps(steps, { host })).error.message).toContain(cause);
  });
});
