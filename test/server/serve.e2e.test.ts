import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { docket, folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";
import { listening } from "../viewer/viewing.js";
import { send } from "./serving.js";

const SHOP_TOKEN = "0123456789abcdef0123";
const SERVE = ["serve", "flows", "--host", "host.mjs"];
const tool = (label) => ({ node: "tool", label, tool: "charge", args: { label } });

/** The tool notes each call, and ends once the file "go" is there. */
const HOST = `
import { appendFileSync, existsSync } from "node:fs";
async function run({ label }) {
  console.log("not on stdout");
  appendFileSync("calls", label + " ");
  while (!existsSync("go")) await new Promise((resolve) => setTimeout(resolve, 20));
  return label;
}
export default { tools: { charge: { run } } };`;

function shop(files = {}) {
  const cwd = folder({
    "flows/pay.json": document([tool("first"), tool("second")], { name: "pay" }),
    "host.mjs": HOST,
    "docket.config.yaml":
      "serve:\n  tokens:\n    shop: { env: SHOP_TOKEN, may: [start, read, operate] }\n",
    ".env": `SHOP_TOKEN=${SHOP_TOKEN}\n`,
    ...files,
  });
  async function serve() {
    const server = await listening(SERVE, { cwd });
    const call = (route, body?) =>
      send(server.url, route, body, { authorization: `Bearer ${SHOP_TOKEN}` });
    return { ...server, call };
  }
  async function serveUntilCalled() {
    const server = await serve();
    await server.call("POST /v1/workflows/pay/runs", { runId: "a" });
    await vi.waitUntil(() => existsSync(join(cwd, "calls")), 30_000);
    return server;
  }
  const go = () => writeFileSync(join(cwd, "go"), "");
  return {
    cwd,
    serve,
    serveUntilCalled,
    go,
    calls: () => readFileSync(join(cwd, "calls"), "utf8"),
  };
}

test("SIGTERM lets the call in flight finish, and the next server makes only the rest", async () => {
  const { serve, serveUntilCalled, go, calls } = shop();
  const first = await serveUntilCalled();
  expect((await send(first.url, "GET /v1/runs")).status).toBe(401);
  const stopped = first.stop("SIGTERM");
  await vi.waitUntil(() => first.stderr().includes("Stopping"), 30_000);
  go();
  expect([await stopped, calls()]).toEqual([0, "first "]);
  const { body } = await (await serve()).call("GET /v1/runs/a?wait=60");
  expect([body.status, calls()]).toEqual(["complete", "first second "]);
  expect(body).not.toHaveProperty("file");
});

test("after kill -9 the call in flight is asked about, and not made again", async () => {
  const { serve, serveUntilCalled, go, calls } = shop();
  await (await serveUntilCalled()).stop("SIGKILL");
  go();
  const { call } = await serve();
  expect((await call("GET /v1/runs/a?wait=60")).body.questions).toMatchObject([{ tool: "charge" }]);
  const { body } = await call("POST /v1/runs/a/answers?wait=60", { answers: { first: "seen" } });
  expect([body.output, calls()]).toEqual([{ first: "seen", second: "second" }, "first second "]);
});

test.each([
  ["Set SHOP_TOKEN", { ".env": "" }, SERVE],
  ["add serve.tokens", { "docket.config.yaml": "" }, [...SERVE, "--listen", "docket.invalid"]],
  ['both named "pay"', { "flows/copy.json": document(tool("a"), { name: "pay" }) }, SERVE],
  ['"charge"', {}, ["serve", "flows"]],
])("it does not start, and says: %s", async (said, files, args) => {
  expect(await docket(args, { cwd: shop(files).cwd })).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(said),
  });
});

test("a missing encryption key is reported once", async () => {
  const { cwd } = shop({ "empty.json": document([{ node: "wait", label: "a", for: "1ms" }]) });
  const env = { DOCKET_ENCRYPTION_KEY: Buffer.alloc(32, 1).toString("base64") };
  expect(await docket(["run", "empty.json"], { cwd, env })).toMatchObject({ code: 0 });
  const { code, stderr } = await docket(SERVE, { cwd });
  expect([code, stderr.match(/it is encrypted/g)?.length]).toEqual([2, 1]);
});

test("the page is given what an agent of the server's own run is writing", async () => {
  const { serve } = shop({
    "flows/pay.json": document(agentNode("write"), { name: "pay" }),
    "host.mjs":
      'export default { agent: ({ onDelta }) => new Promise(() => onDelta({ text: "Dear Ann" })) };',
  });
  const { call } = await serve();
  await call("POST /v1/workflows/pay/runs", { runId: "a" });
  const page = async () => (await call("GET /api/run?id=a")).text;
  await expect.poll(page, { timeout: 30_000 }).toContain("Dear Ann");
});
