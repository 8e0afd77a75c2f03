import { expect, it } from "vitest";
import { docket, folder } from "../support/cli.js";

const KEY = "made-up-0123456789";
const HOST = `let turns = 0;
export default { agent: async () => ({ value: \`Try \${++turns}: \${process.env.SHOP_API_KEY}\` }) };`;

function project(fields = {}) {
  const steps = {
    node: "agent",
    label: "count",
    instructions: "Count.",
    state: [],
    out: { type: "integer" },
    ...fields,
  };
  const cwd = folder({ "flow.json": { version: 1, name: "flow", steps }, "host.mjs": HOST });
  const cli = (...args) => docket(args, { cwd, env: { SHOP_API_KEY: KEY } });
  return { cli, run: (...args) => cli("run", "flow.json", "--host", "host.mjs", ...args) };
}

it("a reply that finally breaks its schema is kept and shown, without keys", async () => {
  const { cli, run } = project({ retry: { attempts: 2 } });
  expect((await run("--json")).json().error.code).toBe("invalid_output");
  const events = (await cli("show", "last", "--jsonl")).stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(events.filter((event) => "rejected" in event)).toMatchObject([
    { type: "call.retry", rejected: "Try 3: ${SHOP_API_KEY}" },
    { type: "call.end", status: "failed", rejected: "Try 4: ${SHOP_API_KEY}" },
  ]);
  expect((await cli("show", "last")).stdout).toContain("rejected reply: Try 4: ${SHOP_API_KEY}");
  expect((await cli("show", "last", "--json")).json().nodes[0].rejected).toBe(
    "Try 4: ${SHOP_API_KEY}",
  );
});

it("--reuse counts such a reply among those that were paid for", async () => {
  const { run } = project();
  await run("--run-id", "first");
  const { stderr } = await run("--reuse", "first");
  expect(stderr).toContain("reused 2 model calls (count ×2), paid for 1 model call (count)");
});
