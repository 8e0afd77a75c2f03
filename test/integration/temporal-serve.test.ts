// `docket serve --temporal`, with a real server and worker. The viewer on it is in inbox.test.ts.
import { expect, onTestFinished, test } from "vitest";
import { DOCUMENTS, secretOf, send } from "../server/serving.js";
import { folder } from "../support/cli.js";
import { listening } from "../viewer/viewing.js";
import { startDocket, startTemporal } from "./temporal-server.js";

const tokens = {
  shop: { env: "SHOP_TOKEN", may: ["start", "read", "operate"] },
  clerk: { env: "CLERK_TOKEN", may: ["read", "answer"], workflows: ["scan"] },
  other: { env: "OTHER_TOKEN", may: ["read", "start"], workflows: ["write"] },
};

test("files, permissions and refusals are the same on Temporal", async () => {
  const cwd = folder({ "scan.json": DOCUMENTS.scan, "docket.config.yaml": { serve: { tokens } } });
  const temporal = await startTemporal();
  const worker = startDocket(["worker", "--files", "shared"], { cwd });
  onTestFinished(async () => void (await Promise.all([worker.stop(), temporal.stop()])));
  const env = Object.fromEntries(
    Object.entries(tokens).map(([name, it]) => [it.env, secretOf(name)]),
  );
  const args = ["serve", "scan.json", "--temporal", "--files", "shared"];
  const { url, stop } = await listening(args, { cwd, env });
  await worker.says("Ready");
  const as = (name) => (route, body?) =>
    send(url, route, body, { authorization: `Bearer ${secretOf(name)}` });
  const [shop, clerk, other] = Object.keys(tokens).map(as);
  const statuses = async (...replies) => (await Promise.all(replies)).map(({ status }) => status);

  const { body: page } = await shop("POST /v1/files?name=a.txt", "page one");
  const download = `GET /v1/files/${page.$file}`;
  expect(await statuses(shop(download), clerk(download))).toEqual([200, 404]);
  const start = (runId, input) => shop("POST /v1/workflows/scan/runs?wait=60", { runId, input });
  expect((await start("a", { page })).body.status).toBe("waiting");
  expect(await statuses(start("a", { page }), start("a", {}))).toEqual([200, 409]);
  expect((await clerk(download)).text).toBe("page one");
  expect(
    await statuses(other(download), other("GET /v1/runs/a"), shop("GET /v1/runs/none")),
  ).toEqual([404, 404, 404]);

  const answer = (signed) => clerk("POST /v1/runs/a/answers?wait=60", { answers: { signed } });
  expect((await answer(7)).status).toBe(422);
  expect((await answer(page)).body).toMatchObject({ status: "complete", output: { signed: page } });
  expect(await answer({ ...page, name: "b.txt" })).toMatchObject({
    status: 409,
    body: { error: { by: "clerk" } },
  });

  await start("b", {});
  expect((await shop("POST /v1/runs/b/terminate")).status).toBe(200);
  const listed = async () => (await shop("GET /v1/runs?status=terminated")).body.runs;
  await expect.poll(listed, { timeout: 30_000 }).toMatchObject([{ runId: "b" }]);
  expect(await stop("SIGTERM")).toBe(0);
});
