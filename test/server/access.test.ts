import { request } from "node:http";
import { expect, test } from "vitest";
import { PERMISSIONS, readTokens, sessionOf } from "../../src/server/tokens.js";
import { ORDER, secretOf, serving } from "./serving.js";

const ONE_EACH = Object.fromEntries(PERMISSIONS.map((name) => [name, { may: [name] }]));

/** Each route, who may use it, and its body. `:id` is a waiting run of the workflow. */
const ROUTES: [route: string, allowed: string, body?: unknown, workflow?: string][] = [
  ["POST /v1/workflows/refund/runs", "start", { input: ORDER }],
  ["POST /v1/workflows/refund/runs?wait=0", "", { input: ORDER }],
  ["GET /v1/runs?workflow=refund", "read"],
  ["GET /v1/questions?workflow=refund", "read"],
  ["GET /v1/runs/:id", "read"],
  ["GET /v1/runs/:id/events", "read", undefined, "write"],
  ["POST /v1/runs/:id/answers", "answer", { answers: { approve: true } }],
  ["POST /v1/runs/:id/answers?wait=0", "", { answers: { approve: true } }],
  ["POST /v1/runs/:id/answers", "operate", { answers: { charge: "paid" } }, "pay"],
  ["POST /v1/runs/:id/answers", "operate", { retry: ["charge"] }, "pay"],
  ["POST /v1/runs/:id/terminate", "operate"],
  ["GET /api/runs?workflow=refund", "read"],
  ["GET /api/run?id=:id", "read"],
  ["POST /api/answers?id=:id", "answer", { answers: { approve: true } }],
];
const OF_NO_WORKFLOW: typeof ROUTES = [
  ["GET /api/question?id=:id&address=approve", "read"],
  ["POST /v1/files", "start answer operate", "bytes"],
  ["GET /v1/openapi.json", "start read answer operate"],
  ["GET /api/session", "start read answer operate"],
];

test("each route takes only the tokens with its permission", async () => {
  const { as, stopped } = await serving({ tokens: ONE_EACH });
  for (const [index, [route, allowed, body, workflow = "refund"]] of [
    ...ROUTES,
    ...OF_NO_WORKFLOW,
  ].entries()) {
    if (route.includes(":id")) await stopped(workflow, `run${index}`);
    const outcomes = {};
    const expected = { nobody: 401, stranger: 401 };
    // The refused go first, while the request would still work.
    const names = [...PERMISSIONS].sort((a, b) => +allowed.includes(a) - +allowed.includes(b));
    for (const name of names) expected[name] = allowed.includes(name) ? "taken" : 403;
    for (const name of Object.keys(expected)) {
      const { status } = await as(name === "nobody" ? undefined : name)(
        route.replace(":id", `run${index}`),
        body,
      );
      outcomes[name] = status < 300 ? "taken" : status;
    }
    expect({ route, ...outcomes }).toEqual({ route, ...expected });
  }
  expect(
    (await as("read")("GET /v1/runs?workflow=refund")).body.runs.filter(
      ({ runId }) => !runId.startsWith("run"),
    ),
  ).toHaveLength(1);
  expect([(await as()("GET /healthz")).status, (await as()("GET /")).status]).toEqual([200, 200]);
});

test("no route lets a token reach past its workflows", async () => {
  const { as, stopped, runs } = await serving({
    tokens: { other: { may: PERMISSIONS, workflows: ["scan"] } },
  });
  for (const name of ["refund", "write", "pay"]) await stopped(name, name);
  const before = await runs.list();
  for (const [route, , body, workflow = "refund"] of ROUTES) {
    const { status } = await as("other")(route.replace(":id", workflow), body);
    expect([route, status]).toEqual([route, route.includes(":id") ? 404 : 403]);
  }
  const read = async (path) => (await as("other")(`GET ${path}`)).body;
  expect([await read("/v1/runs"), await read("/api/runs?search=refund")]).toEqual([
    { runs: [] },
    { runs: [] },
  ]);
  expect(await read("/v1/questions?runId=refund")).toEqual({ questions: [] });
  expect(await read("/api/question?id=refund&address=approve")).toEqual({ status: "withdrawn" });
  expect(JSON.stringify(await read("/v1/openapi.json"))).not.toMatch(/refund/i);
  expect(await runs.list()).toEqual(before);
});

test("the pages of a token with several workflows hold each of its runs once", async () => {
  const { as, stopped } = await serving({
    tokens: { two: { may: ["read"], workflows: ["refund", "scan"] } },
  });
  for (const [index, name] of "refund pay scan refund pay pay scan refund".split(" ").entries())
    await stopped(name, `${index}`);
  for (const [list, expected] of [
    ["runs", ["76", "32", "0"]],
    ["questions", ["02", "36", "7"]],
  ]) {
    const pages: string[] = [];
    for (let after = ""; after !== undefined; ) {
      const { body } = await as("two")(`GET /v1/${list}?limit=2${after}`);
      pages.push(body[list as string].map(({ runId }) => runId).join(""));
      after = body.next && `&after=${body.next}`;
    }
    expect(pages).toEqual(expected);
  }
});

test("a cookie stands for a token only on the server's own page, and not for ever", async () => {
  const { as, url } = await serving({ tokens: ONE_EACH });
  const [cookie, ...attributes] = (await as("read")("POST /api/session")).headers
    .get("set-cookie")
    .split("; ");
  expect(attributes).toEqual(expect.arrayContaining(["HttpOnly", "SameSite=Strict"]));
  expect(cookie).not.toContain(secretOf("read"));
  const status = async (headers) => (await as()("GET /v1/runs", undefined, headers)).status;
  expect(await status({ cookie, origin: new URL(url).origin })).toBe(200);
  expect(await status({ cookie, origin: "http://127.0.0.1:1" })).toBe(401);
  expect(await status({ cookie: cookie.replace(/=\d/, "=9") })).toBe(401);
  expect(
    await status({ cookie: `docket_session=${sessionOf(secretOf("read"), Date.now() - 1)}` }),
  ).toBe(401);
  expect((await as()("POST /api/session", undefined, { cookie })).headers.has("set-cookie")).toBe(
    false,
  );
});

test("with no tokens it answers only its own machine and page", async () => {
  const { url } = await serving();
  // `fetch` would not send a Host of our choosing.
  const status = (headers) =>
    new Promise((resolve) =>
      request(`${url}v1/runs`, { headers }, (reply) => resolve(reply.resume().statusCode)).end(),
    );
  const foreign = [
    { host: "other.example" },
    { origin: "http://other.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
  ];
  expect(await Promise.all(foreign.map(status))).toEqual([403, 403, 403, 403]);
  expect(await status({ host: "localhost:9000", origin: "http://localhost:9000" })).toBe(200);
  await expect(serving({ address: "docket.invalid" })).rejects.toThrow("add serve.tokens");
});

test("a token that is unset or shared is refused, and a weak one warned of, without its value", () => {
  const read = (environment, warn = () => {}, env = "B_TOKEN") =>
    readTokens(
      { a: { env: "A_TOKEN", may: ["read"] }, b: { env, may: ["read"] } },
      environment,
      warn,
    );
  const A_TOKEN = "0123456789abcdef";
  expect(() => read({ A_TOKEN, B_TOKEN: " " })).toThrow('The token "b" has no value. Set B_TOKEN');
  expect(() => read({ A_TOKEN }, undefined, "pasted-secret")).toThrow(
    'Set the variable in its "env"',
  );
  expect(() => read({ A_TOKEN, B_TOKEN: A_TOKEN })).toThrow(
    /^The token "b" has the same value as "a"\. Give each its own\.$/,
  );
  const warnings: string[] = [];
  read({ A_TOKEN, B: "tiny" }, (message) => warnings.push(message), "B");
  expect(warnings).toEqual([expect.stringContaining("guess"), expect.stringContaining("inherit")]);
  expect(warnings.join()).not.toContain("tiny");
});
