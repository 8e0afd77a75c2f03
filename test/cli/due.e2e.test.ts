import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { askNode } from "../runtime/journaled.js";
import { docket, folder } from "../support/cli.js";
import { document } from "../support/workflows.js";

const THREE_DAYS_ON = "const now = Date.now; Date.now = () => now() + 3 * 86_400_000;";
const HOST = "export default { tools: { colour: { run: () => process.env.COLOUR ?? null } } };";

const later = (duration) =>
  document(
    [
      { node: "wait", label: "cool", for: duration },
      { node: "tool", label: "colour", tool: "colour" },
    ],
    { result: "{colour}" },
  );

test("--due wakes each due run with its own host, and goes on past one that cannot be", async () => {
  const home = folder({
    "clock.mjs": THREE_DAYS_ON,
    "lost/host.mjs": HOST,
    "red/host.mjs": HOST,
    "red/.env": "COLOUR=red",
    "plain/host.mjs": HOST,
    "soon.json": later("2d"),
    "late.json": later("9d"),
  });
  const env = { DOCKET_HOME: join(home, "runs") };
  const start = (runId, directory, file) =>
    docket(["run", `../${file}`, "--host", "host.mjs", "--run-id", runId], {
      cwd: join(home, directory),
      env,
    });
  const first = await start("lost", "lost", "soon.json");
  expect(first.code).toBe(4);
  expect(first.stderr).toMatch(/waiting until \d{4}-.*docket resume --due/s);
  await start("red", "red", "soon.json");
  await start("plain", "plain", "soon.json");
  await start("late", "plain", "late.json");
  rmSync(join(home, "lost/host.mjs"));

  expect(await docket(["resume", "--due"], { cwd: home, env })).toMatchObject({
    code: 0,
    stdout: "",
  });
  const NODE_OPTIONS = `--import ${pathToFileURL(join(home, "clock.mjs"))}`;
  const due = await docket(["resume", "--due", "--json"], {
    cwd: home,
    env: { ...env, NODE_OPTIONS },
  });
  expect(due.code).toBe(1);
  expect(due.json()).toMatchObject([
    { runId: "lost", status: "waiting", error: { code: "invalid_host" } },
    { runId: "red", status: "complete", output: "red" },
    { runId: "plain", status: "complete", output: null },
  ]);
});

test("--by is shown with the answer, and resume needs a run or --due alone", async () => {
  const cwd = folder({ "flow.json": document(askNode("sure", { deadline: "2d" })) });
  expect((await docket(["run", "flow.json"], { cwd })).stdout).toContain("It expires at");
  for (const args of [[], ["last", "--due"], ["--due", "--answer", "sure=true"]])
    expect((await docket(["resume", ...args], { cwd })).code).toBe(2);
  await docket(["resume", "last", "--answer", "sure=true", "--by", "finance"], { cwd });
  expect((await docket(["show", "last"], { cwd })).stdout).toContain("answered by finance");
});
