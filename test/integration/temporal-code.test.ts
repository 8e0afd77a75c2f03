// Slow code on a worker must leave it free to answer its workflow tasks.
import { expect, test } from "vitest";
import { parse, run as runLocally } from "../../src/index.js";
import { run } from "../../src/temporal/index.js";
import { document } from "../support/workflows.js";
import { startTemporal, startWorker } from "./temporal-server.js";

// Well under the limit of 5 s, as the same code takes far longer when both threads of a core are busy.
const CODE_MS = Number(process.env.CODE_MS ?? 1500);

test("24 runs at once finish, each with code that takes seconds", async () => {
  const code = "s => { let n = 0; while (n < s.turns) n++; return n }";
  const workflow = await parse(document({ node: "code", label: "count", code }));
  await runLocally(workflow, { turns: 5e6 });
  const before = process.cpuUsage();
  await runLocally(workflow, { turns: 5e6 });
  const turns = Math.round((5e6 * CODE_MS * 1000) / process.cpuUsage(before).user);

  const server = await startTemporal();
  let worker;
  try {
    worker = await startWorker({ host: {} });
    const results = await Promise.all(Array.from({ length: 24 }, () => run(workflow, { turns })));
    expect(results.map(({ error, output }) => error ?? output.count)).toEqual(
      Array(24).fill(turns),
    );
  } finally {
    await worker?.stop();
    await server.stop();
  }
}, 900_000);
