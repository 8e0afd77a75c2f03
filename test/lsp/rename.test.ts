import { expect, test } from "vitest";
import { loadScenarios } from "../../src/testing.js";
import { startEditor } from "./editor.js";

/** `«old|new»` is `old` before the rename and `new` after it. `§` is short for `«draft|essay»`. */
function versions(files) {
  const side = (index) =>
    Object.fromEntries(
      Object.entries(files).map(([name, text]) => [
        name,
        text
          .replaceAll("§", "«draft|essay»")
          .replace(/«(.*?)\|(.*?)»/gs, (...parts) => parts[index]),
      ]),
    );
  return [side(1), side(2)];
}

async function expectRename(files, file, snippet, newName = "essay") {
  const [before, after] = versions(files);
  const editor = await startEditor(before);
  const edit = await editor.request("rename", { ...editor.at(file, snippet), newName });
  expect({ ...before, ...editor.apply(edit) }).toEqual(after);
  if (!Object.keys(files).some((name) => name.includes(".scenarios."))) return;
  for (const scenario of await loadScenarios(editor.root))
    expect((await scenario.run()).problems).toEqual([]);
}

const HEAD = "version: 1\nname: test\n";
const agent = (label, state = "{}") =>
  `{ node: agent, label: ${label}, instructions: Write., state: ${state} }`;

const REVIEWED = {
  "flow.yaml": `${HEAD}steps: # the draft stays a draft in prose
  - node: verify
    label: loop
    body: ${agent("§", "[feedback]")}
    checks:
      - assert: §.length > 1 && feedback?.previous.§ != $["§"]
        feedback: "🎉 {§} is no draft"
  - { node: code, label: size, requires: [§], code: { file: size.js } }
  - node: code
    label: shout
    code: |
      (s) => {
        const { «draft|essay: draft» } = s; // draft
        return { loud: draft + s["§"] + ({ draft: "" }).draft };
      }
  - ${agent("title", "[§, §.length]")}
result: { draft: "{§}" }
`,
  "size.js": "({ §: text }) => text.length",
  "tests/flow.scenarios.yaml": `workflow: ../flow.yaml
rules:
  - { name: a draft comes first, before: title, assert: §.length > 1 }
  - { name: drafts start short, before: §, assert: feedback?.previous.§ != "draft" }
scenarios:
  - name: draft
    replies:
      §: { value: draft }
      "loop[0]/§/$turn[0]": { value: d }
      title: { value: T }
    expect: { reached: [§], output: { draft: draft }, state: { §: draft } }
    requests:
      title: { instructions: Write., tools: [], state: { §: draft, §.length: 5 } }
  - name: patched
    extends: draft
    patch:
      - { op: replace, path: "/replies/loop[0]~1§~1$turn[0]/value", value: e }
      - { op: add, path: /expect/reached/-, value: § }
`,
};

test.each([
  ["flow.yaml", "label: dr‸aft"],
  ["flow.yaml", "🎉 {dra‸ft}"],
  ["tests/flow.scenarios.yaml", "~1dr‸aft"],
])("a label and its key are renamed everywhere, from %s at %s", (file, snippet) =>
  expectRename(REVIEWED, file, snippet),
);

test("CRLF stays", () => {
  const files = Object.entries(REVIEWED).map(([name, text]) => [
    name,
    text.replaceAll("\n", "\r\n"),
  ]);
  return expectRename(Object.fromEntries(files), "flow.yaml", "label: dr‸aft");
});

test("a label with `as` and its key are separate names", async () => {
  const flow = (label, key) => ({
    "flow.yaml": `${HEAD}steps: { node: tool, label: ${label}, tool: t, as: ${key} }\nresult: "{${key}}"`,
  });
  await expectRename(flow("§", "draft"), "flow.yaml", "label: d‸raft");
  await expectRename(flow("draft", "§"), "flow.yaml", "{d‸raft}");
});

test("a name with a hyphen gets the brackets that it needs", () => {
  const flow = `${HEAD}steps:
  - { node: code, label: a, code: "s => ({ «ok|'is-ok'»: true })" }
  - node: code
    label: b
    when: «ok|$["is-ok"]» == true
    code: s => [s«.ok|["is-ok"]», s?.«ok|["is-ok"]»]
`;
  return expectRename({ "flow.yaml": flow }, "flow.yaml", "o‸k: true", "is-ok");
});

test("an item's name is its own map's, and takes its index along", () => {
  const map = (label, key) =>
    `  - { node: map, label: ${label}, items: [1], itemAs: ${key}, body: [], result: "{${key}} {${key}_index}" }\n`;
  return expectRename(
    { "flow.yaml": `${HEAD}steps:\n${map("a", "§")}${map("b", "draft")}` },
    "flow.yaml",
    "{dr‸aft}",
  );
});

test("a judge's answers follow its key", () => {
  const flow = `${HEAD}steps:
  - { node: judge, label: §, state: {}, out: { type: object, properties: { ok: { type: boolean, description: OK? } } } }
  - { node: escalate, label: stop, when: §$answers != null, reason: "{§$answers}" }
`;
  return expectRename({ "flow.yaml": flow }, "flow.yaml", "label: d‸raft");
});

test("a schema is renamed in references, and not in an inline child that has its own", () => {
  const flow = `${HEAD}schemas:
  "§": { type: string }
  List: { file: list.json }
steps:
  - { node: tool, label: a, tool: t, out: § }
  - { node: workflow, label: b, input: {}, workflow: { version: 1, name: c, schemas: { draft: {} }, output: draft, steps: [] } }
`;
  return expectRename(
    { "flow.yaml": flow, "list.json": '{ "items": { "$ref": "#/schemas/§" } }' },
    "flow.yaml",
    "out: d‸raft",
  );
});

const family = ({ label = "find", topic = "topic", list }) => ({
  "child.yaml": `${HEAD}input: { required: [${topic}], properties: { ${topic}: { type: string } } }\nsteps: ${agent(label, `[${topic}]`)}\n`,
  "parent.yaml": `${HEAD}steps:
  - ${agent(list.label ?? "topic")}
  - node: workflow
    label: sub
    workflow: child.yaml
    input:${list.text}
result: "{sub.${label}}"
`,
  "parent.scenarios.yaml": `workflow: parent.yaml
scenarios:
  - name: a
    replies: { ${list.label ?? "topic"}: { value: tea }, sub/${label}: { value: found } }
    expect: { output: found, state: { sub: { ${label}: found, ${topic}: tea } } }
`,
});

test("a child's label is renamed in its parent and the parent's scenarios", () =>
  expectRename(family({ label: "§", list: { text: " [topic]" } }), "child.yaml", "label: d‸raft"));

test("a child's input is renamed, while its parent's key stays", () =>
  expectRename(
    family({ topic: "«topic|essay»", list: { text: ' «[topic]|{ essay: "{topic}" }»' } }),
    "child.yaml",
    "{ to‸pic:",
  ));

test("a parent's key is renamed, while its child's input stays", () =>
  expectRename(
    family({ list: { label: "«topic|essay»", text: '\n    «- topic|  topic: "{essay}"» # kept' } }),
    "parent.yaml",
    "label: to‸pic",
  ));

test("a question's key is renamed with its $expired, in defaults, waits, ends, scripts and rules", () =>
  expectRename(
    {
      "flow.yaml": `${HEAD}steps:
  - { node: ask, label: §, question: When?, out: { type: string }, deadline: 1d, default: "2030-01-01T00:00:00Z" }
  - { node: ask, label: again, question: "Is {§} right?", out: { type: string }, deadline: 1d, default: "{§}" }
  - { node: wait, label: pause, at: "{§}" }
  - { node: script, label: log, with: python, source: 'print("draft")', state: «[draft]|{ draft: "{essay}" }» }
  - node: agent
    label: writer
    instructions: [Read the draft., { file: style.md }]
    state: [§$expired]
  - { node: end, label: lapsed, when: §$expired, result: { draft: "{§}" } }
result: { draft: "{again}" }
`,
      "style.md": "A draft is short.",
      "flow.scenarios.yaml": `workflow: flow.yaml
rules:
  - { name: late, atEnd: complete, assert: §$expired }
  - { name: asked once, once: § }
scenarios:
  - name: late
    replies: { §: { deadline: true }, again: { deadline: true }, tool:python: { value: 1 }, writer: { value: a } }
    requests:
      log: { tool: python, source: 'print("draft")', args: { draft: "2030-01-01T00:00:00Z" } }
    expect: { reached: [lapsed], state: { §$expired: true } }
`,
    },
    "flow.yaml",
    "label: d‸raft",
  ));

test("an agent is renamed in its approvals' addresses and questions, and a tool of its name is not", () =>
  expectRename(
    {
      "flow.yaml": `${HEAD}steps:
  - { node: agent, label: §, instructions: Write., state: {}, tools: [draft], approve: [draft] }
`,
      "flow.scenarios.yaml": `workflow: flow.yaml
scenarios:
  - name: waits
    replies: { §: { toolCalls: [{ name: draft, args: {} }] } }
    expect:
      questions:
        - { label: §, address: "§/$turn[0]/$tool[0]/$approve", question: May "§" call the tool "draft"? }
  - name: approved
    replies:
      §: [{ toolCalls: [{ name: draft, args: {} }] }, { value: done }]
      approve:draft: { value: { approved: true } }
      tool:draft: { value: ok }
`,
    },
    "flow.yaml",
    "label: d‸raft",
  ));

test.each([
  ["a round's key", "§", "notes", "label: d‸raft"],
  ["the feedback's key", "draft", "«notes|essay»", "As: n‸otes"],
])("%s is renamed in the state of an escalation", (_, label, feedback, snippet) =>
  expectRename(
    {
      "flow.yaml": `${HEAD}steps:
  node: verify
  label: loop
  feedbackAs: ${feedback}
  onExhausted: escalate
  body: ${agent(label, `[${feedback}]`)}
  checks: [{ assert: ${label}.length > 1, feedback: Too short. }]
`,
      "flow.scenarios.yaml": `workflow: flow.yaml
scenarios:
  - name: short
    replies: { ${label}: { value: a } }
    expect: { escalation: { state: { ${feedback}: { previous: { ${label}: a } } } } }
`,
    },
    "flow.yaml",
    snippet,
  ),
);

const IMPORTING = {
  "flow.yaml": `${HEAD}schemas:
  «Draft|Essay»: { properties: { to: { $ref: "./common.yaml#/Address" }, scan: { $ref: "#/schemas/File" } } }
  Kept: { type: string }
input: { properties: { page: { $ref: "#/schemas/File" } } }
steps:
  - { node: tool, label: a, tool: t, out: «Draft|Essay» }
  - { node: tool, label: b, tool: t, out: File }
`,
  "common.yaml": 'Name: { $ref: "flow.yaml#/schemas/Kept" }\nAddress: { type: string }\n',
};

test("a schema is renamed beside references to and from other files", () =>
  expectRename(IMPORTING, "flow.yaml", "out: D‸raft", "Essay"));

test("a schema of another file is found there, and neither it nor File is renamed", async () => {
  const editor = await startEditor(versions(IMPORTING)[0]);
  const at = (snippet) => editor.at("flow.yaml", snippet);
  const definitions = await editor.request("definition", at("#/Add‸ress"));
  expect(definitions.map(editor.describe)).toEqual(["common.yaml:2 Address"]);
  const rename = (snippet) => editor.request("rename", { ...at(snippet), newName: "Other" });
  await expect(rename("#/Add‸ress")).rejects.toThrow(/common.yaml:2:1: .*another file/);
  await expect(rename("out: F‸ile")).rejects.toThrow("does not define this name");
  await expect(rename("K‸ept")).rejects.toThrow(/common.yaml:1:\d+: This refers to a schema/);
});

const after = (node) => `${HEAD}steps:\n  - ${agent("draft")}\n  - ${node}\n`;
const code = (source) => after(`{ node: code, label: b, as: c, code: "${source}" }`);

test.each([
  [
    "a computed key",
    { "flow.yaml": code("s => s['dr' + 'aft']") },
    /flow.yaml:5:\d+: This uses the state whole.*"as: draft"/,
  ],
  ["the whole state, in code", { "flow.yaml": code("s => Object.keys(s)") }, /flow.yaml:5:/],
  [
    "the whole state, for a tool",
    { "flow.yaml": after('{ node: tool, label: b, tool: t, args: "{$}" }') },
    /flow.yaml:5:/,
  ],
  [
    "code that may merge any key",
    { "flow.yaml": after(`{ node: code, label: b, code: "s => JSON.parse(s.draft)" }`) },
    /any key/,
  ],
  [
    "an address in code",
    { "flow.yaml": code("s => s.error?.address == 'draft'") },
    /compare an address/,
  ],
  [
    "an address that a router branches on",
    {
      "flow.yaml": `${after("{ node: tool, label: b, tool: t, failedAs: error }")}  - node: router
    label: where
    value: "{error.address?}"
    otherwise: b
    branches: { draft: { body: ${agent("c")} }, b: { body: ${agent("d")} } }`,
    },
    /flow.yaml:8:.*compare an address/,
  ],
  [
    "an address in a rule",
    {
      "flow.yaml": after("{ node: tool, label: b, tool: t, failedAs: error }"),
      "a.scenarios.yaml":
        "workflow: flow.yaml\nrules: [{ name: a, atEnd: complete, assert: error?.address != 'draft' }]",
    },
    /a.scenarios.yaml:2:.*compare an address/,
  ],
  [
    "a schema of the state that another workflow refers to",
    {
      "flow.yaml": `${after(agent("b"))}output: { properties: { draft: { type: string } } }`,
      "other.yaml": `${after(agent("b"))}output: { $ref: "flow.yaml#/output" }`,
    },
    /other.yaml:6:\d+: This refers to a schema/,
  ],
  [
    "the same, by a path written on Windows",
    {
      "flow.yaml": `${after(agent("b"))}output: { properties: { draft: { type: string } } }`,
      "other.yaml": `${after(agent("b"))}output: { $ref: '.\\flow.yaml#/output' }`,
    },
    /other.yaml:6:\d+: This refers to a schema/,
  ],
  [
    "an alias that is used before it is declared",
    { "flow.yaml": code("s => { const f = () => t.draft; const t = s; return f(); }") },
    /uses the state whole/,
  ],
  [
    "an early result with that key",
    { "flow.yaml": after("{ node: end, label: b, result: { draft: none } }") },
    /may share the key/,
  ],
  [
    "a label in use",
    { "flow.yaml": after(agent("essay")) },
    /flow.yaml:5:\d+: "essay" is already used/,
  ],
  [
    "a key that is read from the input",
    { "flow.yaml": after(agent("b", "[essay]")) },
    /already used/,
  ],
  ["an escape", { "flow.yaml": after(agent("b", '["dr\\x61ft"]')) }, /not written plainly/],
  [
    "an anchor that is also plain text",
    { "flow.yaml": `${after(agent("b", "&keys [draft]"))}result: *keys` },
    /An alias repeats/,
  ],
  [
    "an error in the workflow",
    { "flow.yaml": after("{ node: agnet, label: b, state: [draft] }") },
    /Fix this error first/,
  ],
  [
    "a scenario file that does not parse",
    { "flow.yaml": after(agent("b")), "a.scenarios.yaml": "workflow: flow.yaml\nscenarios: [" },
    /a.scenarios.yaml:2:/,
  ],
  [
    "a scenario file that is not UTF-8",
    { "flow.yaml": after(agent("b")), "a.scenarios.yaml": Uint8Array.of(0xff, 0xfe) },
    /a.scenarios.yaml:1:1.*UTF-8/,
  ],
  [
    "code that another workflow shares",
    {
      "flow.yaml": after("{ node: code, label: b, code: { file: b.js } }"),
      "other.yaml": after("{ node: code, label: b, code: { file: b.js } }"),
      "b.js": "s => [s.draft]",
    },
    /other.yaml uses this file too/,
  ],
  [
    "a file of examples that names the key",
    {
      "flow.yaml": after(
        "{ node: router, label: r, state: [draft], instructions: Which?, branches: { a: { body: { node: end, label: e } } }, examples: { file: cases.csv } }",
      ),
      "cases.csv": "draft,expected\nHello,a\n",
    },
    /The file of examples names the keys/,
  ],
])("it refuses, and says where, because of %s", async (_, files, message) => {
  const editor = await startEditor(files);
  await expect(
    editor.request("rename", { ...editor.at("flow.yaml", "label: d‸raft"), newName: "essay" }),
  ).rejects.toThrow(message);
});

test.each(["a.b", "a b", "1", "true", ""])("%j is refused as a name", async (newName) => {
  const editor = await startEditor({ "flow.yaml": after(agent("b")) });
  await expect(
    editor.request("rename", { ...editor.at("flow.yaml", "label: d‸raft"), newName }),
  ).rejects.toThrow("must start with a letter");
});
