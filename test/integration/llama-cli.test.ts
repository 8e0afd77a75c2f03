import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { docket, folder, ROOT } from "../support/cli.js";
import { startLlamaServer } from "./llama-server.js";

const example = (name) => join(ROOT, "examples/vendor-review", name);

it("runs the vendor review on llama-server from the command line, and replays it without", async () => {
  const { env, stop } = await startLlamaServer();
  onTestFinished(stop);
  const { scenarios } = parse(readFileSync(example("vendor-review.scenarios.yaml"), "utf8"));
  const cwd = folder({ "input.json": scenarios[0].input });
  const flags = "--input input.json --model llama.cpp --run-id live --json".split(" ");

  const live = await docket(["run", example("vendor-review.yaml"), ...flags], { cwd, env });
  // Random weights quote no source, so the orderly outcome is to ask for documents.
  expect(live.json().error).toBeUndefined();
  expect(live.json()).toMatchObject({
    escalation: { kind: "missing-evidence" },
    usage: { judgeRequests: 2 },
  });
  expect(live.json().usage.outputTokens).toBeGreaterThan(0);
  expect(live.code).toBe(3);

  await stop();
  const recorded = await docket(["record", "live", "-o", "live.scenarios.yaml"], { cwd, env });
  expect(recorded).toMatchObject({ code: 0 });
  const replayed = await docket(["test", "live.scenarios.yaml", "--json"], { cwd, env });
  expect(replayed.json()).toMatchObject({ passed: 1, failed: 0 });
});
