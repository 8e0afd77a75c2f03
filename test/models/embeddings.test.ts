// A learned judge with a real embedding model, on Ollama.
import { expect, onTestFinished, test } from "vitest";
import { TRIAGE, tickets } from "../learning/tickets.js";
import { docket, folder } from "../support/cli.js";
import { EMBEDDING_MODEL, startEmbeddings } from "./embedding-model.mjs";
import { isUnavailable } from "./project.js";

const isSkipped = await isUnavailable(EMBEDDING_MODEL);

test.skipIf(isSkipped)("it learns with embeddings, and a run counts their tokens", async () => {
  const server = await startEmbeddings();
  onTestFinished(() => server.stop());
  const traffic = tickets(20, { seed: 2 });
  const cwd = folder({
    "flow.json": TRIAGE,
    "cases.json": tickets(300),
    "input.json": { texts: traffic.map(({ text }) => text) },
    "docket.config.yaml": server.config,
    "host.mjs": 'export default { judge: async () => ({ value: { topic: "refund" } }) };',
  });
  const learn = "learn flow.json --node triage --cases cases.json --embeddings local/minilm";
  const learned = await docket([...learn.split(" "), "-o", "t.learned", "--json"], { cwd });
  expect(learned.code, learned.stderr).toBe(0);
  expect(learned.json().usage.inputTokens).toBeGreaterThan(300 * 9);

  const run = "run flow.json --input input.json --host host.mjs --learned t.learned --audit 0";
  const { output, usage } = (await docket([...run.split(" "), "--json"], { cwd })).json();
  const right = output.filter(({ topic }, at) => topic === traffic[at].expected);
  expect(right.length).toBeGreaterThanOrEqual(18);
  expect(usage.inputTokens).toBeGreaterThan(18 * 9);
});
