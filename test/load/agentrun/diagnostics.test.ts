import { describe, expect, it } from "vitest";
import { agent, call, chain, code, diagnosticsOf, gate, v2 } from "./documents.js";

const report = { node: "report", label: "write", instructions: "Sum up." };
const ask = { predicate: "ask", instructions: "Ready?" };
const branches = { a: { body: agent("a") } };
const route = (fields) => ({ node: "route", label: "way", branches, ...fields });
const each = (fields) => ({
  node: "map",
  label: "each",
  itemsPath: "list",
  body: agent("a"),
  ...fields,
});

/** Each diagnostic as its severity, its code, and the line that it points into. */
async function found(document) {
  const text = JSON.stringify(document, null, 2);
  const lines = text.split("\n");
  return (await diagnosticsOf(text)).map(
    ({ severity, code, line }) => `${severity} ${code} ${lines[line - 1].trim()}`,
  );
}

describe("a v2 document", () => {
  it.each([
    [agent("a", { sopSection: "Intake" }), 'unsupported "sopSection"'],
    [agent("a", { context: "fork" }), 'unsupported "context"'],
    [agent("a", { images: ["x"] }), 'unsupported "images"'],
    [agent("a", { tools: ["eval"] }), 'unsupported "eval"'],
    [agent("a", { state: { who: "I am {$host.user}" } }), 'unsupported "who"'],
    [agent("a", { requires: ["$host.user"] }), 'unsupported "$host.user"'],
    [code("a", "s => s.$host.user"), 'unsupported "code"'],
    [gate({ predicate: "empty", path: "$host" }), 'unsupported "path"'],
    [{ node: "call", label: "a", via: "shell", command: "ls" }, 'unsupported "via"'],
    [{ node: "artifact", label: "a", type: "pdf", path: "a.pdf" }, 'unsupported "type"'],
    [[report, agent("a")], "misplaced-report {"],
    [[chain(report)], "misplaced-report {"],
    [{ node: "workflow", label: "a", workflow: v2(report), input: {} }, 'misplaced-report "root"'],
    [gate({ predicate: "not", of: ask }), 'misplaced-ask "of"'],
    [call("a", { poll: { until: ask, interval_s: 1, deadline_s: 2 } }), 'misplaced-ask "until"'],
    [each({ failedAs: "bad" }), 'misplaced-key "failedAs"'],
    [route({ valuePath: "x", instructions: "Which?" }), 'misplaced-key "instructions"'],
    [route({ instructions: "Which?", otherwise: "a" }), 'misplaced-key "otherwise"'],
    [route(), 'missing-key "root"'],
    [route({ valuePath: " " }), 'invalid-value "valuePath"'],
    [route({ valuePath: "x", otherwise: "b" }), 'unknown-branch "otherwise"'],
    [agent("a", { as: "$a" }), 'invalid-value "as"'],
    [agent("US$"), 'reserved-key "label"'],
    [agent("a", { metadata: [] }), 'wrong-type "metadata"'],
    [agent("a", { max_turn: 1 }), 'unknown-key "max_turn"'],
    [{ ...report, as: "text" }, 'unknown-key "as"'],
    [[agent("a"), agent("a", { out: "Nope" })], 'unknown-schema "out": "Nope"'],
    [agent("a", { verify: { out: "Nope" } }), 'unknown-schema "out": "Nope"'],
    [code("a", "s => ({"), 'invalid-code "code"'],
    [
      { node: "sift", label: "a", itemsPath: "x", out: "Fit", keep: { path: "fit" } },
      'unknown-question "path"',
    ],
    [
      {
        node: "parallel",
        label: "p",
        branches: [agent("a", { as: "k" }), agent("b", { as: "k" })],
      },
      'parallel-write "as"',
    ],
  ])("%# is refused where the fault is written", async (root, expected) => {
    expect(await found(v2(root))).toEqual([expect.stringContaining(`error ${expected}`)]);
  });

  it("gets the near miss for a node's kind and for a predicate's", async () => {
    const diagnostics = await diagnosticsOf(v2([{ node: "rout" }, gate({ predicate: "emty" })]));
    expect(diagnostics.map(({ message }) => message.split(". ")[1])).toEqual([
      'Did you mean "route"?',
      'Did you mean "empty"?',
    ]);
  });

  it("is refused in any other version", async () => {
    expect(await found(v2([], { v: 3 }))).toEqual(['error invalid-value "v": 3,']);
  });

  it("gets a warning for each hint that is dropped", async () => {
    const hints = { effort: "high", thinking: "low", tier: "fast", budget_usd: 1 };
    const judge = { node: "judge", label: "b", state: {}, out: "Fit", evidence: "if_supported" };
    expect(await found(v2([agent("a", hints), judge]))).toEqual(
      [...Object.keys(hints), "evidence"].map((key) =>
        expect.stringContaining(`warning dropped-hint "${key}"`),
      ),
    );
  });
});
