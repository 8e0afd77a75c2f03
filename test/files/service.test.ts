import { expect, it, onTestFinished, vi } from "vitest";
import { openStore, parse } from "../../src/index.js";
import { openRuns } from "../../src/runs/index.js";
import { folder } from "../support/cli.js";
import { document } from "../support/workflows.js";
import { agent, PNG, png, READ } from "./samples.js";

it("a run that is still running can read the file in an answer", async () => {
  let finish;
  const slow = () =>
    new Promise((resolve) => {
      finish = resolve;
    });
  const tools = { slow: { run: slow } };
  const ask = { node: "ask", label: "scan", question: "Which?", out: "File" };
  const branches = [[ask, READ], { node: "tool", label: "slow", tool: "slow" }];
  const workflow = await parse(
    document({ node: "parallel", label: "both", branches }, { result: "{read}" }),
  );
  const store = openStore(folder());
  const host = { agent: vi.fn(agent), tools };
  const runs = await openRuns({ store, host });
  onTestFinished(() => runs.close().finally(() => store.close()));
  const { runId } = await runs.start(workflow, {});
  await vi.waitUntil(async () => finish && (await runs.questions()).questions.length > 0, 10_000);
  await runs.answer(runId, { answers: { scan: png() } });
  await vi.waitUntil(() => host.agent.mock.calls.length > 0, 10_000);
  finish("Done.");
  expect((await runs.result(runId)).output).toBe(PNG.toString("base64"));
});
