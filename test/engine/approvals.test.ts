import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { load, parse, run as runWorkflow } from "../../src/index.js";
import { journaled } from "../runtime/journaled.js";
import { folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const APPROVAL = "clerk/$turn[0]/$tool[0]/$approve";
const clerk = (fields) => agentNode("clerk", { tools: ["pay"], approve: ["pay"], ...fields });

afterEach(() => vi.useRealTimers());

/** An agent that calls its first tool, and then submits what it was told. */
function bank() {
  const paid = [];
  const parameters = { type: "object", required: ["sum"], properties: { sum: { type: "number" } } };
  const pay = { parameters, run: ({ sum }) => paid.push(sum) };
  const argsOf = { task: { agent: "payer", description: "Pay." }, eval: { code: "1 + 1" } };
  const agent = ({ history: [turn], tools: [{ name }] }) =>
    turn
      ? { value: JSON.stringify(turn.results[0]) }
      : { toolCalls: [{ name, args: argsOf[name] ?? { sum: 90 } }] };
  return { paid, ...journaled({ agent, tools: { pay, mcp__bank__pay: pay } }) };
}

test("the tool runs once, and only after the approval", async () => {
  const { run, resume, paid, calls } = bank();
  const { questions } = await run(clerk());
  expect(questions).toMatchObject([
    { address: APPROVAL, state: { tool: "pay", args: { sum: 90 } } },
  ]);
  expect((await resume()).questions).toEqual(questions);
  expect(paid).toEqual([]);
  expect((await resume({ answers: { [APPROVAL]: { approved: true } } })).status).toBe("complete");
  expect(calls).toEqual(["clerk/$turn[0]", "clerk/$turn[0]/$tool[0]", "clerk/$turn[1]"]);
});

test("edited arguments that do not fit are refused, and the question stays open", async () => {
  const { run, resume, paid } = bank();
  await run(clerk());
  const edit = (args) => resume({ answers: { [APPROVAL]: { approved: true, args } } });
  await expect(edit({ sum: "nine" })).rejects.toThrow(/"args" for "pay".*"sum"/);
  expect(JSON.parse((await edit({ sum: 9 })).output.clerk).value.args).toEqual({ sum: 9 });
  expect(paid).toEqual([9]);
});

test("an expired approval goes back to the model, and cannot be given afterwards", async () => {
  const { run, resume, paid } = bank();
  const { wakeAt } = await run(clerk({ approve: { tools: ["pay"], deadline: "2d" } }));
  vi.setSystemTime(wakeAt);
  const late = resume({ answers: { [APPROVAL]: { approved: true } } });
  await expect(late).rejects.toMatchObject({ code: "deadline_passed" });
  expect((await resume()).output.clerk).toContain("nobody approved it");
  expect(paid).toEqual([]);
});

test("a run that reuses the agent's replies asks again", async () => {
  const { run, resume, paid } = bank();
  await run(clerk());
  await resume({ answers: { [APPROVAL]: { approved: true } } });
  const again = await run(clerk(), { runId: "again", reuse: "r" });
  expect(again).toMatchObject({ questions: [{ address: APPROVAL }], usage: { agentTurns: 0 } });
  expect(paid).toEqual([90]);
});

test.for(["pay", "mcp__bank__pay"])("a delegate's call of %s asks too", async (tool) => {
  const { host, store, resume, paid } = bank();
  const lead = clerk({ tools: [], delegates: ["payer"], maxTasks: 1 });
  const directory = folder({
    "payer.md": `---\nname: payer\ndescription: Pays.\ntools: ${tool}\n---\nPay.`,
    "flow.json": document(lead, { agents: "payer.md" }),
  });
  const workflow = await load(join(directory, "flow.json"));
  const { questions } = await runWorkflow(workflow, {}, { host, store, runId: "r" });
  const address = "clerk/$turn[0]/$tool[0]/payer/$turn[0]/$tool[0]/$approve";
  expect(questions).toMatchObject([{ address, label: "payer" }]);
  await resume({ answers: { [address]: { approved: true } } });
  expect(paid).toEqual([90]);
});

test("eval can need approval", async () => {
  const { run, resume } = bank();
  await run(clerk({ tools: ["eval"], approve: ["eval"] }));
  const { output } = await resume({ answers: { [APPROVAL]: { approved: true } } });
  expect(JSON.parse(output.clerk).value).toBe(2);
});

test("a misspelt tool is an error, as the real one would run unasked", async () => {
  const misspelt = parse(document(clerk({ tools: ["refund"], approve: ["refnud"] })));
  await expect(misspelt).rejects.toThrow('Did you mean "refund"?');
});

test("a pattern in approve covers its tools under their short names too", async () => {
  const { run, paid } = bank();
  const { questions } = await run(
    clerk({ tools: ["pay", "mcp__bank__*"], approve: ["mcp__bank__*"] }),
  );
  expect(questions).toMatchObject([{ address: APPROVAL, state: { tool: "pay" } }]);
  expect(paid).toEqual([]);
});
