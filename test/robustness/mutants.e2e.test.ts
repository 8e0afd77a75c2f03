import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { stringify } from "yaml";
import { openHost } from "../../src/adapters/index.js";
import { plan } from "../../src/check/bounds/plan.js";
import { toTypeScript } from "../../src/check/typescript.js";
import { graphOf } from "../../src/graph/graph.js";
import { layOut } from "../../src/graph/layout.js";
import { toMermaid } from "../../src/graph/mermaid.js";
import { toSvg } from "../../src/graph/svg.js";
import { load, parse, run } from "../../src/index.js";
import { toYaml } from "../../src/load/agentrun/yaml.js";
import { parseSource } from "../../src/load/source.js";
import { runWith } from "../../src/runtime/run.js";
import { readSuite } from "../../src/scenarios/scenario-file.js";
import { createScript } from "../../src/scenarios/script.js";
import { evaluate, loadScenarios } from "../../src/testing.js";
import { cases } from "../spec/cases.js";
import { folder, ROOT } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";
import { crashesOf, MUTANTS, mutateDocument, mutateText } from "./mutations.js";

vi.setConfig({ testTimeout: 60_000 + 600 * MUTANTS });

const read = (...path) => readFileSync(join(...path), "utf8");

/** The first answer that each question allows. */
const judge = async ({ questions }) => ({
  value: Object.fromEntries(
    Object.entries(questions).map(([id, { type, criteria }]) => [
      id,
      { noul: true, score: 0 }[type] ?? Object.keys(criteria)[0],
    ]),
  ),
});

function endsProperly(result) {
  if (result?.error?.code === "internal_error") throw new Error(result.error.message);
}

/** What `plan`, `types` and `graph` do, and a run. A mutant may loop for ever, so it is cancelled. */
async function useFully(workflow, start) {
  plan(workflow);
  toTypeScript(workflow.definition);
  const graph = graphOf(workflow.definition);
  toMermaid(graph);
  // Laying out a large graph would take most of the test's time.
  if (graph.boxes.length < 15) toSvg(layOut(graph));
  endsProperly(await start(AbortSignal.timeout(300)));
}

async function replay({ file, text, scenario }) {
  writeFileSync(file, text);
  const workflow = await load(file);
  await useFully(workflow, (signal) =>
    runWith(createScript(scenario), workflow, scenario.input, { signal }),
  );
}

/** The spec's cases, each as a workflow's file and a scenario's. */
function specFiles() {
  const directory = folder();
  cpSync(join(ROOT, "spec/cases/agents"), join(directory, "agents"), { recursive: true });
  return cases.map(({ name, workflow, input, replies, expect }, index) => {
    const file = join(directory, `${index}.scenarios.yaml`);
    const scenarios = [{ name, input, replies, expect }];
    writeFileSync(file, stringify({ workflow: `${index}.yaml`, scenarios }));
    writeFileSync(join(directory, `${index}.yaml`), stringify(document(undefined, workflow)));
    return file;
  });
}

function exampleFiles(suffix) {
  const directory = folder();
  for (const name of ["examples", "templates"]) {
    cpSync(join(ROOT, name), join(directory, name), { recursive: true });
  }
  return readdirSync(directory, { recursive: true })
    .filter((name) => suffix.test(name))
    .sort()
    .map((name) => join(directory, name));
}

const SUITES = [
  ["the spec", specFiles],
  ["the examples", () => exampleFiles(/\.scenarios\.yaml$/)],
];

test.each(SUITES)("a damaged workflow of %s is refused, or fit for every use", async (_, files) => {
  const seeds = files()
    .map(readSuite)
    .map(({ workflowFile: file, scenarios }) => ({ file, scenarios, text: read(file) }));
  function make(pick) {
    const { file, scenarios, text } = pick(seeds);
    return { file, scenario: pick(scenarios), text: mutateDocument(text, pick) };
  }
  expect(await crashesOf(make, replay)).toEqual([]);
});

test("a damaged AgentRun document is refused, or fit for every use", async () => {
  const seed = read(ROOT, "test/robustness/fixtures/every-v2-node.yaml");
  const host = {
    judge,
    agent: async ({ out }) => ({ value: out ? { text: "a" } : "a" }),
    tools: { fetch: { run: () => ({ done: true }) } },
  };
  const input = { list: ["x", "y"], kind: "a" };
  expect((await run(await parse(seed), input, { host })).status).toBe("complete");

  const make = (pick) => ({ text: mutateDocument(seed, pick) });
  async function attempt({ text }) {
    const workflow = await parse(text);
    const imported = await parse(toYaml(parseSource(text, "v2").source)).catch((error) => {
      throw new Error(`The import does not load: ${error.message}`);
    });
    expect(imported.name).toBe(workflow.name);
    await useFully(workflow, (signal) => run(workflow, input, { host, signal }));
  }
  expect(await crashesOf(make, attempt)).toEqual([]);
});

test.each(SUITES)(
  "a damaged scenario file of %s is refused, or gets a verdict",
  async (_, files) => {
    const seeds = files().map((file) => ({ file, text: read(file) }));
    function make(pick) {
      const { file, text } = pick(seeds);
      return { file, text: mutateDocument(text, pick), pick };
    }
    async function attempt({ file, text, pick }) {
      writeFileSync(file, text);
      endsProperly((await pick(await loadScenarios(file)).run()).result);
    }
    expect(await crashesOf(make, attempt)).toEqual([]);
  },
);

test("a damaged config is refused, or gives a host", async () => {
  const pages = read(ROOT, "docs/connect/config.md") + read(ROOT, "docs/connect/models.md");
  const seeds = [...pages.matchAll(/```yaml\n(.*?)```/gs)];
  const config = join(folder(), "docket.config.yaml");
  const make = (pick) => ({ text: mutateDocument(pick(seeds)[1], pick) });
  async function attempt({ text }) {
    writeFileSync(config, text);
    // With no workflow to serve, the host starts no server and makes no request.
    const host = await openHost({ config, env: {}, workspace: dirname(config), workflows: [] });
    await host.close();
  }
  expect(await crashesOf(make, attempt)).toEqual([]);
});

test("a damaged Markdown agent is refused, or can be run", async () => {
  const head = "name: a\ndescription: Reads.\ntools: [read]\nmodel: m\nlifetime: workflow\n";
  const steps = agentNode("work", { agent: "a", delegates: ["a"], maxTasks: 1 });
  const directory = folder({ "flow.json": document(steps, { agents: "a.md" }) });
  const host = { agent: async () => ({ value: "a" }), tools: { read: { run: () => "" } } };
  function make(pick) {
    const text = `---\n${mutateDocument(head, pick)}\n---\nYou read.\n`;
    return { text: pick([text, mutateText(text, pick)]) };
  }
  async function attempt({ text }) {
    writeFileSync(join(directory, "a.md"), text);
    const workflow = await load(join(directory, "flow.json"));
    await useFully(workflow, (signal) => run(workflow, {}, { host, signal }));
  }
  expect(await crashesOf(make, attempt)).toEqual([]);
});

test("a damaged case file is refused, or scored", async () => {
  const properties = {
    late: { type: "boolean", description: "Is it late?" },
    kind: { enum: ["a", "b"], description: "Which?" },
    level: { type: "integer", description: "How bad?", criteria: ["low", "high"] },
  };
  const out = { type: "object", properties };
  const input = { type: "object", properties: { n: { type: "number" }, tags: { type: "array" } } };
  const steps = { node: "judge", label: "sort", state: ["n", "tags?"], out };
  const workflow = await parse(document(steps, { input }));
  const expected = { late: true, kind: "a", level: 1 };
  const row = { name: "one", n: 1, tags: ["x"], expected };
  const header = "name,n,tags,expected.late,expected.kind,expected.level";
  const directory = folder();
  const make = (pick) =>
    pick([
      { name: "cases.yaml", text: mutateDocument(stringify([row]), pick) },
      { name: "cases.json", text: mutateDocument(stringify({ cases: [row] }), pick) },
      { name: "cases.jsonl", text: mutateDocument(JSON.stringify(row), pick) },
      { name: "cases.csv", text: mutateText(`${header}\na,1,"[1]",yes,a,1\nb,2,,no,b,0\n`, pick) },
    ]);
  async function attempt({ name, text }) {
    writeFileSync(join(directory, name), text);
    const evaluation = await evaluate(workflow, "sort", join(directory, name), { host: { judge } });
    expect(JSON.stringify(evaluation)).not.toContain("internal_error");
  }
  expect(await crashesOf(make, attempt)).toEqual([]);
});
