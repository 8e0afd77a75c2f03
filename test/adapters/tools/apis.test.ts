import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { openHost } from "../../../src/adapters/index.js";
import { parse } from "../../../src/index.js";
import { document, runSteps } from "../../support/workflows.js";

const KEY = "f81d4fae7dec11d0a765";

async function serve(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: await text(request) });
    const reply = answer(request);
    if (!reply) return request.socket.destroy();
    const [status, body, more] = reply;
    const isRaw = typeof body === "string" || body instanceof Uint8Array;
    response.writeHead(status, { "content-type": "application/json", ...more });
    response.end(isRaw ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  return { origin: `http://127.0.0.1:${server.address().port}`, requests, close };
}

async function shop(answer) {
  const server = await serve(answer);
  const apis = {
    shop: { baseUrl: `${server.origin}/v1/`, headers: { "X-Auth": "Token ${SHOP}" } },
  };
  const host = await openHost({ config: { apis }, env: { SHOP: KEY } });
  const call = (tool, args, rest = {}) =>
    runSteps(
      { node: "tool", label: "支払", tool, args: "{args}", retry: { attempts: 1 }, ...rest },
      { host, input: { args }, rest: { result: "{支払}" } },
    );
  return { ...server, host, call };
}

test("users' text stays text in the path and the query", async () => {
  const { call, requests } = await shop(() => [200, '{"id": 12345678901234567890}']);
  const query = { q: "a&b=c", tag: [1, 2], none: null };
  const { output } = await call("shop-get", { path: ["a/../b?c#d", "%2e%2e", 7], query });
  expect(output).toEqual({ status: 200, body: { id: "12345678901234567890" } });
  expect(requests).toMatchObject([
    {
      url: "/v1/a%2F..%2Fb%3Fc%23d/%252e%252e/7?q=a%26b%3Dc&tag=1&tag=2",
      headers: { "x-auth": `Token ${KEY}` },
    },
  ]);
});

test.each(["", ".", ".."])("the segment %j is refused", async (segment) => {
  const { call, requests } = await shop(() => [200, {}]);
  const { error } = await call("shop-send", { path: ["a", segment] });
  expect([error.code, requests]).toEqual(["invalid_arguments", []]);
});

test.each([
  ['A segment of "path"', { path: ["a", "b\ud83d"] }],
  ['The value of "q" in "query"', { path: [], query: { q: ["😀", "\ude00"] } }],
  ['A name in "query"', { path: [], query: { "\ud83d": 1 } }],
])("%s cannot hold half of a surrogate pair", async (subject, args) => {
  const { call, requests } = await shop(() => [200, {}]);
  const { error } = await call("shop-get", args);
  expect([error.code, requests]).toEqual(["invalid_arguments", []]);
  expect(error.message).toContain(`${subject} has half of a surrogate pair`);
});

test("a header that cannot be sent is named", async () => {
  const { origin } = await serve(() => [200, {}]);
  const apis = { shop: { baseUrl: origin, headers: { "X-Name": "a\ud83d" } } };
  const host = await openHost({ config: { apis }, env: {} });
  const get = { node: "tool", label: "get", tool: "shop-get", args: { path: [] } };
  expect((await runSteps(get, { host })).error.message).toContain('the header "X-Name"');
});

test("every attempt at a send has the same idempotency key", async () => {
  const replies = [
    [429, {}, { "retry-after": "0" }],
    [204, ""],
  ];
  const { call, requests } = await shop(() => replies.shift());
  const args = { path: ["pay"], method: "PUT", body: { sum: 3 } };
  const { output, runId } = await call("shop-send", args, { retry: { attempts: 2 } });
  expect(output).toEqual({ status: 204, body: null });
  const headers = { "idempotency-key": `${runId}:${encodeURIComponent("支払")}` };
  const sent = { method: "PUT", body: '{"sum":3}', headers };
  expect(requests).toMatchObject([sent, sent]);
});

test("Retry-After may be a date", async () => {
  const replies = [
    [429, {}, { "retry-after": new Date(0).toUTCString() }],
    [200, {}],
  ];
  const { call } = await shop(() => replies.shift());
  const { events } = await call("shop-get", { path: [] }, { retry: { attempts: 2 } });
  expect(events.filter(({ type }) => type === "call.retry")).toMatchObject([{ waitMs: 0 }]);
});

test.each(["shop-get", "shop-send"])("%s does not wait an hour for Retry-After", async (tool) => {
  const { call, requests } = await shop(() => [429, { why: "quota" }, { "retry-after": "3600" }]);
  const { error } = await call(tool, { path: ["a"] }, { retry: { attempts: 2 } });
  expect(error.message).toMatch(/quota"}. It asks for a wait of 60 minutes; try again/);
  expect(requests).toHaveLength(1);
});

test("a status outside 2xx is an error, unless it is accepted", async () => {
  const { call } = await shop(() => [404, "No such order", { "content-type": "text/plain" }]);
  expect((await call("shop-get", { path: ["a"] })).error.message).toContain("404: No such order");
  const { output } = await call("shop-get", { path: ["a"], accept: [404] });
  expect(output).toEqual({ status: 404, body: "No such order" });
});

test.each([
  ["a 5xx", () => [503, {}]],
  ["a lost connection", () => undefined],
  [
    "a failure after a 303",
    ({ method }) => (method === "GET" ? [429, {}] : [303, "", { location: "b" }]),
  ],
])("%s leaves a send's outcome unknown, and it is not sent again", async (_, answer) => {
  const { call, requests } = await shop(answer);
  const result = await call(
    "shop-send",
    { path: ["a"], accept: [503] },
    { retry: { attempts: 3 } },
  );
  expect(result).toMatchObject({ status: "waiting", questions: [{ tool: "shop-send" }] });
  expect(requests.filter(({ method }) => method === "POST")).toHaveLength(1);
});

test("a send that never connected simply fails", async () => {
  const { call, close } = await shop(() => [200, {}]);
  close();
  expect((await call("shop-send", { path: [] })).error.message).toContain("could not be reached");
});

test("a redirect is followed only below baseUrl", async () => {
  const other = await serve(() => [200, {}]);
  const to = { in: "/v1/done", beside: "/v10/a", out: `${other.origin}/v1/a`, loop: "loop" };
  const { call, requests } = await shop(({ url }) =>
    url === "/v1/done" ? [200, "1"] : [302, "", { location: to[url.slice(4)] }],
  );
  const get = (name) => call("shop-get", { path: [name] });
  expect((await get("in")).output).toEqual({ status: 200, body: 1 });
  expect((await get("beside")).error.message).toContain('out of its "baseUrl"');
  expect((await get("out")).error.message).toContain('out of its "baseUrl"');
  expect((await get("loop")).error.message).toContain("more than 5 times");
  expect([...other.requests, ...requests.filter(({ url }) => url === "/v10/a")]).toEqual([]);
});

test.each([
  [200, "application/json"],
  [401, "text/plain"],
  [200, "application/pdf"],
])("a key that comes back with %i as %s is in no event", async (status, type) => {
  const { call } = await shop(() => [status, { echo: KEY }, { "content-type": type }]);
  const all = JSON.stringify(await call("shop-get", { path: [] }));
  expect(all).not.toContain(KEY);
  expect(all).toMatch(/\$\{SHOP\}|holds one of its keys/);
});

test("a file in a response reaches the state as a reference", async () => {
  const { call } = await shop(() => [200, "%PDF-1.4", { "content-type": "application/pdf" }]);
  const { output } = await call("shop-get", { path: ["a.pdf"] });
  expect(output.body).toMatchObject({ name: "a.pdf", mediaType: "application/pdf", size: 8 });
});

test.each([
  [`attachment; filename="EUR.pdf"; filename*=UTF-8''%E2%82%AC%20rates.pdf`, "€ rates.pdf"],
  ["attachment; FILENAME*=iso-8859-1'en'%A3.pdf; filename=GBP.pdf", "£.pdf"],
  ["attachment; filename*=UTF-8''..%2F..%2Fa%0A.pdf", "a.pdf"],
  ["attachment; filename*=UTF-8''100%.pdf", "100%.pdf"],
  [`attachment; filename*=koi8-r''%C1.pdf; filename="a; b.pdf"`, "a; b.pdf"],
  ['attachment; filename="a \\"b\\".pdf"', 'a "b".pdf'],
  ['attachment; filename=".."', "response"],
  ["inline", "Grüße 1.pdf"],
])("a download with %s is named %s", async (disposition, name) => {
  const headers = { "content-type": "application/pdf", "content-disposition": disposition };
  const { call } = await shop(() => [200, "%PDF-1.4", headers]);
  expect((await call("shop-get", { path: ["Grüße 1.pdf"] })).output.body.name).toBe(name);
});

test("any other body is a file, and text is read in its charset", async () => {
  const types = { "/v1/a.png": "image/png", "/v1/b": "text/csv; charset=ISO-8859-1" };
  const { host } = await shop(({ url }) => [
    200,
    Uint8Array.of(233),
    { "content-type": types[url] },
  ]);
  const get = (name) =>
    host.tools["shop-get"].run({ path: [name] }, { signal: new AbortController().signal });
  const { body } = await get("a.png");
  expect([body.name, body.type, [...new Uint8Array(await body.arrayBuffer())]]).toEqual([
    "a.png",
    "image/png",
    [233],
  ]);
  expect((await get("b")).body).toBe("é");
});

test.each([
  [{ baseUrl: "http://127.0.0.1", headers: { A: "${UNSET}" } }, "needs UNSET"],
  [{ baseUrl: "127.0.0.1/api" }, "starts with http://"],
  [{ baseUrl: "http://127.0.0.1", headers: { A: "a\nb" } }, 'header "A"'],
])("%j is refused before a run that needs it", async (api, words) => {
  const workflows = [await parse(document({ node: "tool", label: "a", tool: "shop-get" }))];
  const options = { config: { apis: { shop: api } }, env: {} };
  await expect(openHost({ ...options, workflows })).rejects.toThrow(words);
  await expect(openHost({ ...options, workflows: [] })).resolves.toBeDefined();
});
