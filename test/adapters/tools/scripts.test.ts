// Script nodes, with the real python3 and bash.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openHost } from "../../../src/adapters/index.js";
import { load, openStore, resume, run } from "../../../src/index.js";
import { folder } from "../../support/cli.js";
import { agentNode, document, runSteps } from "../../support/workflows.js";

const interpreters = { python: ["python3"], bash: "bash -eu", lost: ["no-such-program"] };

const script = (language, source, fields) => ({
  node: "script",
  label: "job",
  with: language,
  source,
  state: "{$}",
  ...fields,
});

async function setUp(env = process.env) {
  const workspace = folder();
  const host = await openHost({ config: { interpreters }, workspace, env });
  return { workspace, host, run: (steps, options) => runSteps(steps, { host, ...options }) };
}

test("the state reaches Python as JSON, and users' text stays text", async () => {
  const { run, workspace } = await setUp();
  const text = `$(touch a) \`touch b\` "; touch c' {text} 東京\n`;
  const source =
    'import json, sys\ns = json.load(sys.stdin)\nprint(json.dumps({"got": f"{s[\'text\']}"}))';
  const steps = [script("python", source, { out: { type: "object" } })];
  const { output, usage } = await run(steps, { input: { text } });
  expect(output.job).toEqual({ got: text });
  expect(usage).toMatchObject({ toolCalls: 1, costUsd: 0 });
  expect((await run(script("bash", "cat"), { input: { text } })).output.job).toBe(
    `${JSON.stringify({ text })}\n`,
  );
  expect(["a", "b", "c"].filter((name) => existsSync(join(workspace, name)))).toEqual([]);
});

test("a source file saved on Windows runs in the workspace", async () => {
  const { host, workspace } = await setUp();
  const directory = folder({
    "job.sh": "\uFEFFif true; then\r\n  echo done > note.txt\r\nfi\r\nls\r\n",
    "flow.json": document(script("bash", { file: "job.sh" })),
  });
  const { output } = await run(await load(join(directory, "flow.json")), {}, { host });
  expect(output.job).toBe("note.txt\n");
  expect(readFileSync(join(workspace, "note.txt"), "utf8")).toBe("done\n");
});

test("long output is whole, and a long input need not be read", async () => {
  const { run } = await setUp();
  const input = { unread: "x".repeat(2_000_000) };
  const { output } = await run(script("python", 'print("é" * 1_000_000, end="")'), { input });
  expect(output.job).toBe("é".repeat(1_000_000));
});

test("endless output fails the node", async () => {
  const { error } = await (await setUp()).run(script("bash", "yes"));
  expect(error.message).toContain("printed more than");
});

test("a non-zero exit fails with the end of standard error", async () => {
  const source = 'import sys\nprint("noise " * 9000, file=sys.stderr)\nraise KeyError("total")';
  const { error } = await (await setUp()).run(script("python", source));
  expect(error.code).toBe("script_error");
  expect(error.message).toMatch(/code 1\..*"<script>", line 3.*KeyError: 'total'$/s);
  expect(error.message.length).toBeLessThan(2_100);
});

test.for([
  ["echo Loading; echo {}", 'is not JSON.*"Loading'],
  ["true", "printed nothing"],
])("`%s` gives no JSON, and is not run again", async ([line, cause]) => {
  const { run, host, workspace } = await setUp();
  const store = openStore(folder());
  onTestFinished(() => store.close());
  const fields = { out: { type: "object" }, retry: { attempts: 3 } };
  const { error, runId } = await run(script("bash", `echo >> runs; ${line}`, fields), { store });
  expect(error.message).toMatch(new RegExp(cause));
  expect((await resume(runId, { store, host })).error).toEqual(error);
  expect(readFileSync(join(workspace, "runs"), "utf8")).toBe("\n");
});

test("a script gets no keys, and one that it finds is hidden", async () => {
  const key = "k3y-0123456789abcdef";
  const { run } = await setUp({ PATH: process.env.PATH, SHOP_TOKEN: key });
  const { output } = await run(script("bash", `printenv SHOP_TOKEN || echo unset; echo ${key}`));
  expect(output.job).toMatch(/^unset\n\$\{SHOP_TOKEN\}\n$/);
});

test("a timeout kills all that it started, and only a repeatable script simply fails", async () => {
  const { run, workspace } = await setUp();
  const slow = (fields) =>
    run(script("bash", "sleep 60 & echo $! > pid; wait", { timeout: "400ms", ...fields }));
  expect((await slow({ repeatable: true })).error.code).toBe("timeout");
  expect((await slow()).questions).toMatchObject([{ address: "job", tool: "bash" }]);
  const pid = Number(readFileSync(join(workspace, "pid"), "utf8"));
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), 5_000);
});

test("an interpreter that the config lacks refuses the run, and a missing program is named", async () => {
  const { run } = await setUp();
  await expect(run(script("pyhton", "1"))).rejects.toThrow('Did you mean "python"?');
  await expect(runSteps(script("python", "1"))).rejects.toThrow('under "interpreters"');
  expect((await run(script("lost", "1"))).error.message).toContain('no program "no-such-program"');
});

test("an interpreter is no tool, for a node or an agent", async () => {
  const { run } = await setUp();
  for (const node of [
    { node: "tool", label: "t", tool: "bash" },
    agentNode("a", { tools: ["bash"] }),
  ])
    await expect(run(node)).rejects.toMatchObject({ code: "missing_tool" });
});
