import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { load, run } from "../../../src/index.js";
import { docket, folder } from "../../support/cli.js";
import { agent, code, gate, runV2, v2 } from "./documents.js";

const AWKWARD = [
  "yes",
  "1",
  "{a b}",
  " x\n\ty ",
  "a: b # c",
  "\r\n",
  "\u001b[0m",
  "\u0085",
  "\u202e",
  "!x",
];

const document = v2([
  code("count", "s => {\n  return { n: s.list.length };\n}"),
  gate({ predicate: "not", of: { predicate: "gte", path: "n", n: 1 } }),
  agent("take note", { effort: "high", state: { "<<": AWKWARD, ...AWKWARD } }),
]);

describe("docket import", () => {
  it.each([[["-o", "new/flow.yaml"]], [[]]])(
    "with %j gives YAML that behaves the same",
    async (flags) => {
      const cwd = folder({ "flow.json": document });
      const { code, stdout, stderr } = await docket(["import", "flow.json", ...flags], { cwd });
      expect([code, stderr]).toEqual([
        0,
        expect.stringMatching(/flow.json:\d+:\d+ warning dropped-hint/),
      ]);
      const yaml = stdout || readFileSync(join(cwd, "new/flow.yaml"), "utf8");
      expect(yaml).toContain("code: |-\n      s => {\n");
      const [before, after] = await Promise.all(
        [document, yaml].map((each) => runV2(each, { list: [1] })),
      );
      expect([after.output, after.requests[0].state, after.warnings]).toEqual([
        before.output,
        before.requests[0].state,
        [],
      ]);
    },
  );

  it("never writes over its input", async () => {
    const cwd = folder({ "flow.json": document });
    symlinkSync("flow.json", join(cwd, "link.yaml"));
    const { code, stderr } = await docket(["import", "flow.json", "-o", "link.yaml"], { cwd });
    expect([code, stderr]).toEqual([2, expect.stringContaining("it is the file being imported")]);
    expect(JSON.parse(readFileSync(join(cwd, "flow.json"), "utf8"))).toEqual(document);
  });

  it.each([
    [v2(agent("a", { out: "Nope" })), "unknown-schema"],
    [{ version: 1, name: "ours", steps: [] }, "not an AgentRun v2 document"],
  ])("writes nothing for a file that it cannot convert (%#)", async (content, cause) => {
    const cwd = folder({ "flow.json": content });
    const { code, stderr } = await docket(["import", "flow.json", "-o", "out.yaml"], { cwd });
    expect([code, stderr, existsSync(join(cwd, "out.yaml"))]).toEqual([
      2,
      expect.stringContaining(cause),
      false,
    ]);
  });
});

it("a Docket workflow can run a v2 file as its child", async () => {
  const steps = { node: "workflow", label: "old", workflow: "old.json", input: { n: 1 } };
  const cwd = folder({
    "main.json": { version: 1, name: "main", steps },
    "old.json": `\uFEFF${JSON.stringify(v2(code("next", "s => s.n + 1")), null, 2).replaceAll("\n", "\r\n")}`,
  });
  const { output } = await run(await load(join(cwd, "main.json")));
  expect(output).toEqual({ old: { n: 1, next: 2 } });
});
