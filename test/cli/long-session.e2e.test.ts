import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { load, openStore, run } from "../../src/index.js";
import { createExpander } from "../../src/protocol/compact-events.js";
import { docket, folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const RESULT_BYTES = 20_000;
const linesOf = ({ stdout }) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A folder whose journal holds one run of the steps. Each agent reads pages for `turns` turns. */
async function folderWithRun(steps, turns) {
  const cwd = folder({ "flow.json": document(steps) });
  const agent = ({ history }) =>
    history.length % (turns + 1) === turns
      ? { value: "Done." }
      : { toolCalls: [{ name: "read", args: { page: history.length } }] };
  const read = {
    repeatable: true,
    run: ({ page }) => `Page ${page}\n`.padEnd(RESULT_BYTES, "Some words.\n"),
  };
  const store = openStore(join(cwd, ".docket"));
  await run(await load(join(cwd, "flow.json")), {}, { store, host: { agent, tools: { read } } });
  store.close();
  return cwd;
}

const reader = (fields) =>
  agentNode("a", { tools: ["read"], maxTurns: 501, maxToolCalls: 500, ...fields });

test("compact events lose nothing, in sessions side by side and kept over rounds", async () => {
  const loop = { node: "loop", label: "l", indexAs: "round", until: "round == 1", maxIters: 2 };
  const body = { ...loop, body: reader({ lifetime: "workflow" }) };
  const cwd = await folderWithRun(
    { node: "map", label: "m", items: [1, 2], body, result: 1, concurrency: 2 },
    2,
  );
  const compact = linesOf(await docket(["show", "last", "--jsonl", "--compact"], { cwd }));
  expect(compact.find(({ address }) => address === "m[0]/l[0]/a/$turn[2]")).toMatchObject({
    continues: "m[0]/l[0]/a/$turn[1]",
    call: { request: { history: [{ reply: { toolCalls: [{ args: { page: 1 } }] } }] } },
  });
  expect(compact.map(createExpander())).toEqual(
    linesOf(await docket(["show", "last", "--jsonl"], { cwd })),
  );
});

test("500 turns are shown, recorded and replayed in step with their results", async () => {
  const cwd = await folderWithRun(reader(), 500);
  const results = 500 * RESULT_BYTES;
  const { stdout } = await docket(["show", "last", "--jsonl", "--compact"], { cwd });
  expect(stdout.length / results).toBeCloseTo(2.2, 0);
  const recorded = await docket(["record", "last", "-o", "long.scenarios.yaml"], { cwd });
  expect(recorded.stderr).toContain("Wrote a scenario of 1001 calls");
  expect(statSync(join(cwd, "long.scenarios.yaml")).size).toBeLessThan(2 * results);
  expect(await docket(["test"], { cwd })).toMatchObject({ code: 0 });
}, 600_000);
