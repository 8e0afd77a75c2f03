import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { readAgents } from "../../src/load/agents/files.js";

const READING = ["read", "grep", "find", "ls"];

function read(files, names = ["."]) {
  const folder = mkdtempSync(join(tmpdir(), "docket-agents-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries<string | Buffer>(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const place = { file: "flow.yaml", line: 3, column: 9 };
  const result = readAgents(names.map((name) => ({ path: join(folder, name), place })));
  const found = result.diagnostics.map(
    (d) => `${basename(d.file)}:${d.line}:${d.column} ${d.severity} ${d.code}`,
  );
  return { ...result, found };
}

const file = (frontMatter) => `---\n${frontMatter}\n---\nDo the work.\n`;

function one(frontMatter) {
  const result = read({ "a.md": file(frontMatter) });
  return { ...result, agent: Object.values(result.agents)[0] };
}

describe("an agent's file", () => {
  const scout = [
    "---",
    "name: scout",
    "description: Finds things",
    "tools: Read, Glob",
    "model: haiku",
    "lifetime: workflow",
    "maxTurns: 5",
    "color: blue",
    "---",
    "",
    "Look around.",
    "---",
    "Then report.",
    "",
  ].join("\n");

  it.each([
    ["as it is", scout],
    ["with a BOM and CRLF", `\uFEFF${scout.replaceAll("\n", "\r\n")}`],
    ["with empty lines above and spaces after", `\n\n${scout.replace("---\n", "--- \n")}`],
    ["with keys in another case", scout.replace("tools", "Tools").replace("maxTurns", "max_turns")],
  ])("loads %s", (_, text) => {
    const { agents, found } = read({ "any.md": text });
    expect(found).toEqual([]);
    expect(agents.scout).toEqual({
      name: "scout",
      description: "Finds things",
      instructions: "Look around.\n---\nThen report.",
      tools: ["read", "find"],
      model: "haiku",
      lifetime: "workflow",
      maxTurns: 5,
    });
  });

  it.each([
    "Use it when: the build breaks",
    "*Always* use it",
    "Use it for: releases\nSteps:\n1. Build",
    "[beta] reviews code",
    'Use it. Examples:\n\n<example>\nContext: A patch\nuser: "Look"\nuser: "Again"\n</example>',
  ])("may have the description %j, which is not YAML", (description) => {
    const { agent, found } = one(`name: a\ndescription: ${description}\ntools:\n- Read\nmodel: x`);
    expect(found).toEqual([]);
    expect(agent).toMatchObject({ description, tools: ["read"], model: "x" });
  });

  it("takes its name from the file, and no model from inherit", () => {
    expect(one("mode: subagent\nmodel: inherit\nsteps: 3").agent).toEqual({
      name: "a",
      instructions: "Do the work.",
      tools: READING,
      maxTurns: 3,
    });
  });

  it.each(["__proto__", "007", "yes", "返金"])("may be named %s", (name) => {
    expect(Object.keys(one(`name: ${name}`).agents)).toEqual([name]);
  });

  it.each([
    ["lifetime: workflw", "a.md:2:11 error invalid-value"],
    ["name: a\nstray words", "a.md:2:7 error invalid-value"],
    ["maxTurns: 0", "a.md:2:11 error invalid-value"],
    ["model: [a, b]", "a.md:2:1 error invalid-value"],
    ["tools: [Read, Grep", "a.md:2:8 error invalid-value"],
    ["tools:\n  write: maybe", "a.md:3:3 error invalid-value"],
    ["tools:\n\twrite: false", "a.md:3:2 error invalid-value"],
    ["disallowedTools:\n  write: true", "a.md:2:1 error invalid-value"],
    ["tools: Read\ntools: Write", "a.md:3:1 error duplicate-key"],
    ["tool: Read", "a.md:2:1 warning unknown-key"],
  ])("is told what is wrong with %j", (frontMatter, diagnostic) => {
    expect(one(frontMatter).found).toEqual([diagnostic]);
  });

  it("must close its front matter", () => {
    expect(read({ "a.md": "---\nname: a\nWork." }).found).toEqual(["a.md:1:4 error syntax"]);
  });
});

describe("an agent's tools", () => {
  it.each([
    ["name: a", READING],
    ["tools: []", []],
    ["tools:", []],
    ["tools: {}", []],
    ['tools: ""', []],
    ["tools: null", []],
    ["tools: Read, Grep, Glob, LS, Write, Edit, MultiEdit", [...READING, "write", "edit"]],
    ['tools: ["Read", "mcp__git__log"]', ["read", "mcp__git__log"]],
    ["tools: read test webSearch list eval", ["read", "test", "webSearch", "list", "eval"]],
    ["tools: *", [...READING, "write", "edit"]],
    ["disallowedTools: Grep, Bash", ["read", "find", "ls"]],
    ["tools: Read, Write\ndisallowedTools: Write(secret/*)", ["read"]],
    ["tools: mcp__a__x, mcp__ab__x\ndisallowedTools: mcp__a", ["mcp__ab__x"]],
    ["tools: Read, Edit\npermissionMode: plan", ["read"]],
    ["tools:\n  write: false\n  bash: false", READING],
    ["tools:\n  write: true\n  list: false", ["read", "grep", "find", "write"]],
    ["tools:\n  read: true\n  glob: true\n  write: false", ["read", "find"]],
    ['tools:\n  "*": false\n  write: true', ["write"]],
    ["tools: read, write, edit\npermission:\n  edit: ask", ["read"]],
    ['permission:\n  "*": deny\n  grep: allow\n  edit: allow', ["grep"]],
    ['permission:\n  read:\n    "*": allow\n    "*.key": deny', ["grep", "find", "ls"]],
    ["permission: deny", []],
  ])("for %j are %j", (frontMatter, tools) => {
    const { agent, found } = one(frontMatter);
    expect(found).toEqual([]);
    expect(agent.tools).toEqual(tools);
  });

  it("leave out what has no counterpart, with a warning at each name", () => {
    const { agent, found, diagnostics } = one(
      "tools: KillBash, Bash, Read, Task(a, b), Edit(docs/*), mcp__*",
    );
    expect(agent.tools).toEqual(["read"]);
    expect(found).toEqual([8, 18, 30, 42, 56].map((at) => `a.md:2:${at} warning unsupported-tool`));
    expect(diagnostics[1].message).toContain('"Bash"');
  });

  it("are none, not the default, when all were left out", () => {
    expect(one("tools: bash").agent.tools).toEqual([]);
  });
});

describe("a folder of agents", () => {
  it("is read to any depth, without the files that are not agents", () => {
    const { agents, found } = read({
      "b.MD": file("model: x"),
      "team/a.md": file(""),
      "off.md": file("disable: true"),
      "README.md": file("title: Our agents"),
      "notes.md": "# Notes",
      "data.txt": file("name: data"),
    });
    expect(found).toEqual([]);
    expect(Object.keys(agents)).toEqual(["b", "a"]);
  });

  it("may not hold two agents of one name, but one file may be named twice", () => {
    const files = { "a.md": file("name: x"), "b.md": file("name: x") };
    expect(read(files).found).toEqual(["b.md:2:7 error duplicate-agent"]);
    expect(read({ "a.md": file("") }, [".", "a.md"]).found).toEqual([]);
  });

  it("is reported where it was named if it is missing, empty or unreadable", () => {
    expect(read({}, ["gone"]).found).toEqual(["flow.yaml:3:9 error unreadable-file"]);
    expect(read({}).found).toEqual(["flow.yaml:3:9 warning no-agents"]);
    const utf16 = Buffer.from(`\uFEFF${file("")}`, "utf16le");
    expect(read({ "a.md": utf16 }).diagnostics[0].message).toMatch(/a\.md: it is not UTF-8/);
  });

  it("skips a plain file, which is an error when named by itself", () => {
    expect(read({ "a.md": "Work." }, ["a.md"]).found).toEqual([
      "a.md:1:1 error missing-front-matter",
    ]);
  });
});
