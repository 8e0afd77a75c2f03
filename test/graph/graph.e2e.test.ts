import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { graphOf } from "../../src/graph/graph.js";
import { layOut } from "../../src/graph/layout.js";
import { fact, factsOf } from "../../src/graph/path.js";
import { toSvg } from "../../src/graph/svg.js";
import { parse } from "../../src/index.js";
import { docket } from "../support/cli.js";
import { DESK, project } from "../support/sample-run.js";
import { document, runSteps } from "../support/workflows.js";

const code = (label, fields = {}) => ({ node: "code", label, code: "s => 1", ...fields });

test("graph prints Mermaid", async () => {
  const { stdout } = await docket(["graph", "flow.json"], { cwd: project(DESK) });
  expect(stdout).toMatchInlineSnapshot(`
    "flowchart TD
      n0(["start"])
      n1{"triage<br>router"}
      n2("investigate<br>agent")
      n3("scout<br>delegate")
      n4>"handoff<br>escalate"]
      n5["never<br>code<br>when false"]
      n8(["end"])
      subgraph n6frame [" "]
        n6("writer<br>agent<br>up to 2 reviews")
        n7{{"assert<br>writer != 'draft'"}}
      end
      n0 --> n1
      n1 -->|"refund"| n2
      n2 -->|"up to 1 task"| n3
      n1 -->|"other"| n4
      n2 --> n5
      n5 --> n6
      n6 --> n7
      n7 -.->|"rejected"| n6
      n7 --> n8
    "
  `);
});

test("odd names stay text in Mermaid and in SVG", async () => {
  const branches = Object.fromEntries(
    ['"]-->|<b>&', "返金"].map((name, index) => [
      name,
      { body: code(["end", "__proto__"][index]) },
    ]),
  );
  const cwd = project([{ node: "router", label: "constructor", value: "{kind}", branches }]);
  const [{ stdout }] = await Promise.all(
    [[], ["-o", "flow.svg"]].map((flags) => docket(["graph", "flow.json", ...flags], { cwd })),
  );
  expect(stdout).toContain('-->|"#34;#93;--#62;#124;#60;b#62;#38;"|');
  expect(stdout).toContain('|"返金"|');
  const svg = readFileSync(join(cwd, "flow.svg"), "utf8");
  expect(svg).toContain(">&quot;]--&gt;|&lt;b&gt;&amp;</text>");
  expect(svg).toContain(">__proto__</text>");
});

test("an invalid workflow is not drawn", async () => {
  const { code, stdout } = await docket(["graph", "flow.json"], {
    cwd: project([{ node: "cod" }]),
  });
  expect([code, stdout]).toEqual([2, ""]);
});

test("the path is the edges that the run went along, and no others", async () => {
  const steps = [
    {
      node: "router",
      label: "r",
      value: "{kind}",
      branches: { a: { body: code("x") }, b: { body: code("y") } },
    },
    { node: "group", label: "g", when: "kind == 'a'", body: code("inner") },
    {
      node: "verify",
      label: "v",
      body: code("made"),
      checks: [
        { assert: "feedback != null", feedback: "Again." },
        { assert: "made == 1", feedback: "Never." },
      ],
    },
  ];
  const { events } = await runSteps(steps, { input: { kind: "b" } });
  const facts = new Set(events.flatMap(factsOf));
  const taken = graphOf((await parse(document(steps))).definition).edges.filter((edge) =>
    [...edge.facts, fact("reached", edge.to)].every((it) => facts.has(it)),
  );
  expect(taken.map(({ from, to }) => `${from} ${to}`)).toEqual([
    "$start r",
    "r y",
    "y g",
    "g v",
    "v made",
    "made v/$check[0]",
    "v/$check[0] v",
    "v/$check[0] v/$check[1]",
    "v/$check[1] $end",
  ]);
});

test("any nesting of nodes can be laid out", () => {
  const { block } = fc.letrec((tie) => {
    const inner = tie("block");
    const options = fc.record(
      { when: fc.constant("go"), failedAs: fc.constant("e") },
      { requiredKeys: [] },
    );
    const kinds = fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom({ node: "code" }, { node: "code" }, { node: "escalate" }),
      fc.record({ node: fc.constantFrom("map", "group", "loop"), body: inner }),
      fc.record({ node: fc.constant("parallel"), branches: fc.tuple(inner, inner) }),
      fc.record({
        node: fc.constant("router"),
        branches: fc.record({
          a: fc.record({ body: inner }),
          b: fc.constant({ body: [] }),
          c: fc.constant({ body: [] }),
        }),
      }),
      fc.record({
        node: fc.constant("verify"),
        body: inner,
        checks: fc.constant([{ assert: "go" }]),
      }),
    );
    const node = fc.tuple(kinds, options).map(([kind, rest]) => ({ ...kind, ...rest }));
    return { block: fc.array(node, { minLength: 1, maxLength: 2 }) };
  });
  const labelled = (steps) => {
    let count = 0;
    return JSON.parse(JSON.stringify(steps), (_, value) =>
      value?.node ? { ...value, label: `n${count++}` } : value,
    );
  };
  fc.assert(
    fc.property(block, (steps) => {
      const layout = layOut(graphOf({ name: "any", steps: labelled(steps) } as never));
      expect(toSvg(layout)).not.toMatch(/NaN|Infinity/);
    }),
    { seed: 1, numRuns: 25 },
  );
});

test("the file's name decides what -o writes, and one that would mislead is refused", async () => {
  const cwd = project(DESK);
  const [, picture] = await Promise.all(
    ["flow.mmd", "flow.png"].map((file) => docket(["graph", "flow.json", "-o", file], { cwd })),
  );
  expect(readFileSync(join(cwd, "flow.mmd"), "utf8")).toMatch(/^flowchart TD/);
  expect([picture.code, picture.stderr]).toEqual([2, expect.stringContaining("name a .svg file")]);
});

test("a loop shows its whole condition, and the exit that it escalates by", async () => {
  const until = "tick == 2 && tick != 100000000 && tick != 200000000";
  const steps = [
    { node: "loop", label: "l", until, maxIters: 2, onExhausted: "escalate", body: code("tick") },
  ];
  const { boxes, edges } = layOut(graphOf((await parse(document(steps))).definition));
  expect(boxes[1].lines.slice(2).join("")).toBe(`until ${until}`);
  const exit = edges.find(({ label }) => label === "after 2 rounds");
  expect(boxes.find(({ id }) => id === exit.to).kind).toBe("escalate");
  const { events } = await runSteps(steps);
  expect(events.flatMap(factsOf)).toContain(fact("reached", exit.to));
});
