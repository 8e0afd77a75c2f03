import { expect, onTestFinished, test } from "vitest";
import { CallError, openStore, parse, resume, run } from "../../src/index.js";
import { journalOf } from "../../src/journal/store.js";
import { answerOffer, startRun } from "../../src/mcp/runs.js";
import { folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

function server(host) {
  const store = openStore(folder());
  onTestFinished(() => store.close());
  const openHost = async () => ({ ...host, close() {} });
  const runner = { journal: journalOf(store), openHost, models: {}, budget: {}, settings: {} };
  return { store, runner };
}

test("a client cannot repeat a call that a person approved once", async () => {
  let payments = 0;
  function pay() {
    payments++;
    throw new CallError("outcome_unknown", "The connection was lost.");
  }
  const host = {
    agent: () => ({ toolCalls: [{ name: "pay", args: {} }] }),
    tools: { pay: { run: pay } },
  };
  const { store, runner } = server(host);
  const workflow = await parse(document(agentNode("clerk", { tools: ["pay"], approve: ["pay"] })));
  const { runId } = (await startRun(runner, workflow, {}, {})).result;
  const call = "clerk/$turn[0]/$tool[0]";
  await resume(runId, { store, host, answers: { [`${call}/$approve`]: { approved: true } } });

  const retried = answerOffer(runner).call({ runId, retry: [call] }, {});
  await expect(retried).rejects.toThrow("needed an approval");
  expect(payments).toBe(1);
  await resume(runId, { store, host, retry: [call] });
  expect(payments).toBe(2);
});

test("a schema's defaults cannot complete a reference to another run's file", async () => {
  const { store, runner } = server({});
  const step = { node: "tool", label: "time", tool: "now" };
  const own = await run(await parse(document(step)), { scan: new File(["a"], "a.txt") }, { store });
  const scan = { type: "object", properties: { size: { default: 1 } } };
  const workflow = await parse(document(step, { input: { type: "object", properties: { scan } } }));
  const { size, ...partial } = own.state.scan;
  await expect(async () => startRun(runner, workflow, { scan: partial }, {})).rejects.toThrow(
    "in no run that was started over MCP",
  );
});
