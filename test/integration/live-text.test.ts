// An agent's text on its way from a model's stream, through `docket run`, to the page of `docket view`.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { chunk, chunks, modelServer } from "../adapters/model-server.js";
import { docket, folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";
import { view } from "../viewer/viewing.js";
import { CHROMIUM } from "./browsers.js";

test("the viewer shows a reply while another process is still receiving it", async () => {
  let asked;
  const stream = new Promise((resolve) => {
    asked = resolve;
  });
  const { url } = await modelServer((_body, response) => {
    asked(response.writeHead(200, { "content-type": "text/event-stream" }));
  });
  const send = async (event) => (await stream).write(`data: ${JSON.stringify(event)}\n\n`);
  const cwd = folder({ "flow.json": document([agentNode("write")]) });
  const args = ["run", "flow.json", "--model", "vllm/m", "--json"];
  const running = docket(args, { cwd, env: { VLLM_BASE_URL: url } });
  await send(chunk("Once <b>upon</b>"));

  const browser = await chromium.launch(CHROMIUM);
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  await page.goto((await view(cwd)).url);
  await page.locator("tbody a").first().click();
  await page.click('[data-box="write"]');
  const soFar = page.locator('.section:has(> h3:text-is("Reply so far"))');
  await soFar.getByText("Once <b>upon</b>").waitFor();
  await send(chunk(" a time"));
  await soFar.getByText("Once <b>upon</b> a time").waitFor();

  for (const event of chunks(".")) await send(event);
  (await stream).end();
  await soFar.waitFor({ state: "detached" });
  expect((await running).json().state.write).toBe("Once <b>upon</b> a time.");
  expect(readdirSync(join(cwd, ".docket/live"))).toEqual([]);
});
