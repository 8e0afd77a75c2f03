import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { example, exampleRun } from "./example-run.js";

const answers = (byAddress) =>
  Object.entries(byAddress).flatMap(([address, value]) => [
    "--answer",
    `${address}=${JSON.stringify(value)}`,
  ]);

const waitingAt = (result) => result.json().questions.map(({ address }) => address);

test("research goes on through questions, a SIGKILL and a spent budget, repeating no finished call", async () => {
  const { cwd, read, run, resume, requests } = exampleRun(
    "deep-research/deep-research.yaml",
    "deep-research.mjs",
  );
  cpSync(example("deep-research/sources"), join(cwd, "work/sources"), { recursive: true });

  const started = await run([
    "--input",
    example("deep-research/input.yaml"),
    "--workspace",
    "work",
  ]);
  expect(waitingAt(started)).toEqual(["clarify[0]/answer", "clarify[1]/answer"]);
  const clarified = await resume(
    answers({ "clarify[0]/answer": "All lines.", "clarify[1]/answer": "Next year." }),
  );
  expect(waitingAt(clarified)).toEqual(["planning[0]/approval"]);
  const revised = await resume(
    answers({ "planning[0]/approval": { approved: false, changes: "Cover winter." } }),
  );
  expect(waitingAt(revised)).toEqual(["planning[1]/approval"]);
  expect(read("work/plan.md")).toBe("# Plan\n\nAll lines. Next year.\n\n- winter\n- depot\n");

  // In the middle of the writer's session, where exactly one call is in flight.
  const inFlight = "writer/$turn[1]";
  const killed = await resume(answers({ "planning[1]/approval": { approved: true } }), {
    KILL_AT: inFlight,
  });
  expect(killed.code).toBeNull();
  expect(read("work/notes/topic-1.md")).toContain("six buses");

  const spent = await resume(["--budget", "agentTurns=12"]);
  expect(spent.json().error.code).toBe("budget_exhausted");
  expect(existsSync(join(cwd, "work/report.md"))).toBe(false);

  const finished = (await resume(["--budget", "agentTurns=20"])).json();
  expect(finished).toMatchObject({ status: "complete", usage: { agentTurns: 14 } });
  expect(read("work/report.md")).toBe("Winter range is 170 km.");
  const addresses = requests().map(({ address }) => address);
  expect(addresses.filter((address, index) => addresses.indexOf(address) < index)).toEqual([
    inFlight,
  ]);
});
