import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startEditor } from "./editor.js";

const HEAD =
  "version: 1\nname: test\ninput: { properties: { text: { type: string }, tone: { enum: [calm, rude] } }, required: [text, tone] }\n";
const flow = (fields) => `${HEAD}steps:\n  - node: escalate\n    label: stop\n    ${fields}\n`;
const codesOf = async (editor) =>
  Object.fromEntries(
    Object.entries(await editor.diagnostics()).map(([file, all]) => [
      file,
      all.map(({ code }) => code),
    ]),
  );

test.each([
  ["LF", (text) => text],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["CR", (text) => text.replaceAll("\n", "\r")],
  [
    "a byte order mark, on one line",
    () =>
      `\uFEFF{"version":1,"name":"🎉","input":{"properties":{"text":{}}},"steps":{"node":"escalate","label":"a","reason":"{txet}"}}`,
  ],
])("unsaved text with %s is underlined exactly, with a link to the code", async (_, save) => {
  const editor = await startEditor({ "flow.yaml": flow("reason: Fine") });
  await editor.type("flow.yaml", save(flow("reason: |\n      🎉 Got\n      🎉 {txet}.")));
  const [{ range, code, codeDescription }] = (await editor.diagnostics())["flow.yaml"];
  expect([code, editor.underlined("flow.yaml", range)]).toEqual(["unknown-path", "txet"]);
  const link = new URL(codeDescription.href);
  expect(readFileSync(link, "utf8")).toContain(`### \`${link.hash.slice(1)}\``);
  await editor.type("flow.yaml", flow("reason: Fine"));
  expect(await codesOf(editor)).toEqual({ "flow.yaml": [] });
});

test("diagnostics follow the files that a workflow names, saved or not", async () => {
  const editor = await startEditor({
    "flow.yaml": `${HEAD}agents: agents\nsteps:\n  - { node: code, label: size, code: { file: size.js } }\n  - { node: agent, label: write, agent: writer, state: [size] }\n`,
    "size.js": "s =>\n  s.txet.length",
    "agents/writer.md": "---\nname: writer\n---\nWrite.",
  });
  await editor.type("flow.yaml");
  const [{ range }] = (await editor.diagnostics())["size.js"];
  expect(editor.underlined("size.js", range)).toBe("txet");
  await editor.type("size.js", "s => s.text.length");
  await editor.type("agents/writer.md", "---\nname: author\n---\nWrite.");
  expect(await codesOf(editor)).toEqual({ "flow.yaml": ["unknown-agent"], "size.js": [] });
  await editor.close("size.js");
  expect((await codesOf(editor))["size.js"]).toEqual(["unknown-path"]);
  writeFileSync(join(editor.root, "size.js"), "s => 1");
  await editor.notify("workspace/didChangeWatchedFiles", { changes: [] });
  expect((await codesOf(editor))["size.js"]).toEqual([]);
  await editor.close("flow.yaml");
  expect(await codesOf(editor)).toEqual({ "flow.yaml": [], "size.js": [] });
});

test("a scenario file is checked against its workflow's labels", async () => {
  const editor = await startEditor({ "flow.yaml": flow("reason: Fine") });
  const scenarios =
    "workflow: flow.yaml\nscenarios:\n  - name: a\n    expect: { reached: [stop] }\n";
  await editor.type("a.scenarios.yaml", scenarios);
  expect(await codesOf(editor)).toEqual({ "a.scenarios.yaml": [] });
  await editor.type("flow.yaml", flow("reason: Fine").replace("stop", "stopp"));
  expect((await editor.diagnostics())["a.scenarios.yaml"]).toMatchObject([
    { code: "unknown-label", message: 'No node is labelled "stop". Did you mean "stopp"?' },
  ]);
  const rule = "rules: [{ name: r, before: stopp, assert: txet.length > 0 }]\n";
  await editor.type("a.scenarios.yaml", rule + scenarios.replace("stop", "stopp"));
  expect((await codesOf(editor))["a.scenarios.yaml"]).toEqual(["unknown-path"]);
  await editor.type("a.scenarios.yaml", scenarios.replace("flow.yaml", "gone.yaml"));
  expect((await codesOf(editor))["a.scenarios.yaml"]).toEqual(["unreadable-file"]);
});

test.each([
  [
    "a workflow of GitHub's",
    "name: CI\non: push\njobs:\n  test:\n    steps:\n      - run: npm test\n",
  ],
  [
    "another tool's steps",
    "version: 1\nname: build\nsteps:\n  - name: compile\n    node: 20\n    run: make\n",
  ],
  ["a cluster's manifest", "version: 1\nkind: Pod\nspec:\n  node: agent\n"],
  [
    "a file that only holds a workflow",
    "cases:\n  - version: 1\n    steps: [{ node: code, label: a }]\n",
  ],
  ["the same in JSON", '{ "case": { "version": 1, "steps": [{ "node": "code", "label": "a" }] } }'],
  ["broken YAML", "a: [\nb: }"],
])("it is silent on %s", async (_, text) => {
  const editor = await startEditor();
  const cursor = await editor.type("other.yaml", `${text}‸`);
  expect(await editor.diagnostics()).toEqual({});
  for (const method of ["completion", "hover", "documentSymbol"])
    expect(await editor.request(method, cursor)).toBeNull();
});

test.each([
  ["flow.yaml", flow("raeson: Why"), flow("reason: Why")],
  ["flow.yaml", flow('reason: "A {txet}"'), flow('reason: "A {text}"')],
  [
    "flow.yaml",
    flow(`reason: Why\n    when: tone == 'rdue'`),
    flow(`reason: Why\n    when: tone == 'rude'`),
  ],
  ["flow.yaml", flow("reason: {text}"), flow('reason: "{text}"')],
  ["flow.yaml", flow("reason: Stop: {text} # why"), flow('reason: "Stop: {text}" # why')],
  ["flow.yaml", flow("reason: Order #12 is late"), flow('reason: "Order #12 is late"')],
  ["flow.yaml", flow("reason: {text} is late"), flow('reason: "{text} is late"')],
  [
    "flow.yaml",
    `${HEAD}steps:\n  - { node: escalate, label: a, reason: {text} }`,
    `${HEAD}steps:\n  - { node: escalate, label: a, reason: "{text}" }`,
  ],
  ["docket.config.yaml", "modles: { agent: openai/a }", "models: { agent: openai/a }"],
])("a quick fix mends %s %#", async (name, broken, mended) => {
  const editor = await startEditor();
  const { textDocument } = await editor.type(name, broken);
  const diagnostics = (await editor.diagnostics())[name];
  const [fix] = await editor.request("codeAction", {
    textDocument,
    range: diagnostics[0].range,
    context: { diagnostics },
  });
  expect(editor.apply(fix.edit)).toEqual({ [name]: mended });
});

test("tools are checked against the nearest config, as it is typed", async () => {
  const editor = await startEditor({
    "docket.config.yaml": "commands: { lint: npm run lint }\n",
    "flows/flow.yaml": `${HEAD}steps: { node: tool, label: c, tool: lint }\nresult: "{c.exitcode}"\n`,
  });
  await editor.type("flows/flow.yaml");
  expect(Object.values(await codesOf(editor)).flat()).toEqual(["unknown-property"]);
  await editor.type("docket.config.yaml", "commands: { lnit: npm run lint }\n");
  expect(Object.values(await codesOf(editor)).flat()).toEqual(["unknown-tool"]);
});

test("the editor is asked to watch a judge's examples, in each of their formats", async () => {
  const capabilities = { workspace: { didChangeWatchedFiles: { dynamicRegistration: true } } };
  const editor = await startEditor({}, {}, capabilities);
  await editor.notify("initialized", {});
  const [{ registerOptions }] = await editor.registered;
  // The server must have its reply before the connection closes.
  await editor.diagnostics();
  expect(registerOptions.watchers[0].globPattern.match(/\w+/g)).toEqual(
    expect.arrayContaining(["csv", "tsv", "txt", "jsonl", "ndjson", "json", "yaml", "yml"]),
  );
});
