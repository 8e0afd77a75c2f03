// Each folder in fixtures/ is a journal as an earlier release wrote it. Never regenerate one.
import { cpSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { openStore, resume } from "../../src/index.js";
import { folder } from "../support/cli.js";

function openCopy(name) {
  const directory = folder();
  cpSync(new URL(`fixtures/${name}`, import.meta.url), directory, { recursive: true });
  const store = openStore(directory);
  onTestFinished(() => store.close());
  return store;
}

test("a journal of format 1 is listed, and its runs resume without a call", async () => {
  const store = openCopy("format-1");
  expect(store.list()).toMatchObject([
    { runId: "waiting", status: "waiting", questions: [{ address: "approve" }] },
    { runId: "done", status: "complete" },
  ]);
  const refuse = () => Promise.reject(new Error("No call is expected."));
  const host = { agent: refuse, judge: refuse, tools: { look: { run: refuse } } };
  const result = await resume("waiting", { store, host, answers: { approve: true } });
  expect(result).toEqual({ ...(await resume("done", { store })), runId: "waiting" });
  expect(result).toMatchObject({
    output: { notes: ["note 0", "note 1"], tone: { polite: true }, approve: true },
    usage: { agentTurns: 4, judgeRequests: 1, toolCalls: 2, inputTokens: 50 },
  });
});
