import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { docket } from "../support/cli.js";
import { askNode, project, RUN } from "../support/sample-run.js";
import { agentNode } from "../support/workflows.js";
import { view } from "./viewing.js";

/** `fetch` would not send a Host of our choosing. */
function send(url, headers = {}, body?) {
  const method = body === undefined ? "GET" : "POST";
  const options = { method, headers: { "content-type": "application/json", ...headers } };
  return new Promise<{ status; headers; body }>((resolve, reject) => {
    request(url, options, async (reply) =>
      resolve({ status: reply.statusCode, headers: reply.headers, body: await text(reply) }),
    )
      .on("error", reject)
      .end(typeof body === "object" ? JSON.stringify(body) : body);
  });
}

async function waiting(steps) {
  const cwd = project(steps);
  await docket([...RUN, "--run-id=-first"], { cwd });
  const viewer = await view(cwd);
  const answer = ({ address, value }, headers = {}) =>
    send(`${viewer.url}api/answers?id=-first`, headers, { answers: { [address]: value } });
  const status = async () => JSON.parse((await send(`${viewer.url}api/runs`)).body).runs[0].status;
  return { ...viewer, cwd, answer, status };
}

test("the viewer refuses other pages and malformed requests, and the question stays open", async () => {
  const { url, cwd, answer, status } = await waiting([askNode("ok")]);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const decision = { address: "ok", value: true };
  const replies = await Promise.all([
    send(`${url}api/runs`, { host: "other.example" }),
    send(`${url}api/runs`, { origin: "http://other.example" }),
    answer(decision, { origin: "http://127.0.0.1:1" }),
    answer(decision, { origin: "null" }),
    answer(decision, { "content-type": "text/plain" }),
    answer({ address: "ok" }),
    send(`${url}api/answers?id=-first`, {}, "{"),
    send(`${url}api/run?id=-first&cursor=x`),
    send(`${url}api/run?id=none`),
    send(`${url}journal.db`),
  ]);
  expect(replies.map((reply) => reply.status)).toEqual([
    403, 403, 403, 403, 400, 400, 400, 400, 404, 404,
  ]);
  const page = await send(url);
  expect(page.headers["content-security-policy"]).toBe("frame-ancestors 'none'");
  expect(page.body).toMatch(/default-src 'none'.*script-src 'sha256-/);
  expect(await status()).toBe("waiting");
  const taken = await docket(["view", "--port", new URL(url).port], { cwd });
  expect([taken.code, taken.stderr]).toEqual([2, expect.stringContaining("it is in use")]);
});

test("answers given together resume the run with the host that it started with", async () => {
  const both = { node: "parallel", label: "both", branches: [askNode("a"), askNode("b")] };
  const { answer, status } = await waiting([both, agentNode("after")]);
  const refused = await answer({ address: "a", value: "yes" });
  expect(JSON.parse(refused.body).error.message).toMatch(/^The answer for "a".*true or false/);
  const replies = await Promise.all(["a", "b"].map((address) => answer({ address, value: false })));
  expect(replies.map((reply) => reply.status)).toEqual([200, 200]);
  await vi.waitFor(async () => expect(await status()).toBe("complete"), 30_000);
});

test("stopping the viewer loses no answer, and the run can be resumed", async () => {
  const steps = [askNode("ok"), agentNode("slow"), agentNode("after")];
  const { cwd, answer, stop } = await waiting(steps);
  await answer({ address: "ok", value: true });
  expect(await stop()).toBe(0);
  const resumed = await docket(["resume", "last", "--json"], { cwd });
  expect(resumed.json()).toMatchObject({
    status: "complete",
    output: { ok: true, after: "draft" },
  });
});
