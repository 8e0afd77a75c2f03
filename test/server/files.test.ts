import { createHash } from "node:crypto";
import { request } from "node:http";
import { expect, test } from "vitest";
import { parse } from "../../src/index.js";
import { DOCUMENTS, serving } from "./serving.js";

const SCAN = "POST /v1/workflows/scan/runs";
const tokens = {
  shop: { may: ["start"] },
  rival: { may: ["start", "answer"] },
  clerk: { may: ["read", "answer"], workflows: ["scan"] },
  outsider: { may: ["read", "start"], workflows: ["write"] },
};

test("a file is the uploader's, also after a restart, and then of those who may read its run", async () => {
  const first = await serving({ tokens });
  const { status, body: page } = await first.as("shop")(
    "POST /v1/files?name=a.csv",
    new Blob(["a,b"]),
  );
  const $file = createHash("sha256").update("a,b").digest("hex");
  expect([status, page]).toEqual([201, { $file, name: "a.csv", mediaType: "text/csv", size: 3 }]);
  await first.stop();

  const { as, runs } = await serving({ tokens, home: first.home });
  const downloads = () =>
    Promise.all(
      Object.keys(tokens).map(async (name) => (await as(name)(`GET /v1/files/${$file}`)).status),
    );
  expect(await downloads()).toEqual([200, 404, 404, 404]);
  expect((await as()(`GET /v1/files/${$file}`)).status).toBe(401);
  expect((await as("shop")(SCAN, { input: { page }, runId: "a" })).status).toBe(202);
  await runs.result("a");
  expect(await downloads()).toEqual([200, 404, 200, 404]);

  const stolen = await as("rival")(SCAN, { input: { page } });
  const madeUp = await as("rival")(SCAN, { input: { page: { ...page, $file: "0".repeat(64) } } });
  expect([stolen.status, stolen.body]).toEqual([422, madeUp.body]);
  const nested = await as("outsider")("POST /v1/workflows/write/runs", {
    input: { any: [{ page }] },
  });
  expect(nested.body.error.code).toBe("unknown_file");
  const answer = (name) => as(name)("POST /v1/runs/a/answers", { answers: { signed: page } });
  expect([(await answer("rival")).status, (await answer("clerk")).status]).toEqual([422, 200]);
});

test("a form's file is taken, and is downloaded as an attachment that cannot run", async () => {
  const { call } = await serving();
  const form = new FormData();
  form.set("file", new File(["<script>1</script>"], "résumé.html"));
  const { body } = await call("POST /v1/files", form);
  expect(body).toMatchObject({ name: "résumé.html", mediaType: "text/html" });
  const { text, headers } = await call(
    `GET /v1/files/${body.$file}?name=${encodeURIComponent("a'\r\n.html")}`,
  );
  expect(text).toBe("<script>1</script>");
  expect(headers.get("content-disposition")).toBe("attachment; filename*=UTF-8''a%27%0D%0A.html");
  expect(headers.get("content-security-policy")).toContain("sandbox");
});

test("a path is never read, and an empty or unknown file is refused", async () => {
  const { call } = await serving();
  const replies = [
    await call(SCAN, { input: { page: "package.json" } }),
    await call("POST /v1/files", ""),
    await call("POST /v1/files", new FormData()),
    await call(`GET /v1/files/${"0".repeat(64)}`),
    await call("GET /v1/files/..%2Fjournal.db"),
  ];
  expect(replies.map(({ status }) => status)).toEqual([422, 422, 400, 404, 404]);
});

test("only so many uploads are received at once", async () => {
  const { url, call } = await serving({ limits: { uploads: 1 } });
  const status = async () => (await call("POST /v1/files", "bytes")).status;
  const slow = request(`${url}v1/files`, { method: "POST", headers: { expect: "100-continue" } });
  await new Promise((resolve) => slow.on("error", () => {}).on("continue", resolve));
  expect(await status()).toBe(429);
  slow.destroy();
  await expect.poll(status).toBe(201);
});

test("a reference that the schema's defaults complete is checked like any other", async () => {
  const page = { type: "object", properties: { mediaType: { default: "text/csv" } } };
  const input = { type: "object", properties: { page } };
  const workflows = [await parse({ ...DOCUMENTS.scan, input })];
  const { as } = await serving({ tokens, workflows });
  const { body } = await as("shop")("POST /v1/files?name=a.csv", new Blob(["a,b"]));
  const { mediaType, ...partial } = body;
  const start = async (name) => (await as(name)(SCAN, { input: { page: partial } })).status;
  expect([await start("rival"), await start("shop")]).toEqual([422, 202]);
});
