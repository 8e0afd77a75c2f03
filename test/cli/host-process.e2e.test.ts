import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { askNode } from "../runtime/journaled.js";
import { docket, folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const HOST = `
import { readFileSync, writeFileSync } from "node:fs";
import { CallError } from "${new URL("../../dist/index.js", import.meta.url)}";

export default {
  resolveModel: () => "own/large",
  agent: async ({ state, readFile }) => ({ value: await (await readFile(state.note)).text() }),
  tools: {
    note: {
      run(_, { addUsage }) {
        addUsage({ costUsd: 0.25 });
        return new File([readFileSync("note.txt")], "note.txt");
      },
    },
    place: { run: () => ({ folder: process.cwd(), key: process.env.KEY, other: process.env.OTHER ?? null }) },
    refuse: { run() { throw new CallError("no_stock", "Sold out."); } },
    map: { run: () => new Map() },
    charge: {
      run(_, { addUsage }) {
        addUsage({ cost: 1 });
        writeFileSync("charged", "");
      },
    },
    crash: { run: () => process.exit(1) },
  },
};`;

const tool = (label) => ({ node: "tool", label, tool: label });

/** Starts a run in one folder, and answers its first question from another. */
async function resumeElsewhere(steps) {
  const home = folder({
    ".env": "KEY=home\nOTHER=home",
    "shop/.env": "KEY=shop",
    "shop/host.mjs": HOST,
    "shop/note.txt": "Fragile",
    "shop/flow.json": document([askNode("go"), ...steps]),
  });
  const env = { DOCKET_HOME: join(home, "runs") };
  await docket(["run", "flow.json", "--host", "host.mjs"], { cwd: join(home, "shop"), env });
  const args = ["resume", "last", "--answer", "go=true", "--json"];
  return { home, env, result: (await docket(args, { cwd: home, env })).json() };
}

test("a host module of another folder has that folder, its .env, and all of a call's context", async () => {
  const steps = [tool("place"), tool("note"), agentNode("read", { state: ["note"] })];
  const { home, env, result } = await resumeElsewhere([...steps, tool("refuse")]);
  expect(result).toMatchObject({
    state: {
      place: { folder: realpathSync(join(home, "shop")), key: "shop", other: null },
      note: { name: "note.txt", size: 7 },
      read: "Fragile",
    },
    error: { code: "no_stock", message: "Sold out." },
  });
  const shown = (await docket(["show", "last", "--json"], { cwd: home, env })).stdout;
  expect(shown).toContain("own/large");
  expect(shown).toContain("0.25");
});

test("a side effect is asked about if its module's process dies, and fails if its result is not JSON", async () => {
  const [crashed, unfit] = await Promise.all([[tool("crash")], [tool("map")]].map(resumeElsewhere));
  expect(crashed.result).toMatchObject({ status: "waiting", questions: [{ tool: "crash" }] });
  expect(unfit.result.error.code).toBe("invalid_reply");
});

test("malformed usage stops a tool before its side effect, as in the command's own process", async () => {
  const { home, result } = await resumeElsewhere([tool("charge")]);
  expect(result.error.message).toContain("addUsage takes");
  expect(existsSync(join(home, "shop/charged"))).toBe(false);
});
