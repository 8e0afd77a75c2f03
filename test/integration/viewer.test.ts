// The page in a real Chromium.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { docket } from "../support/cli.js";
import { askNode, DESK, fanOut, MARKUP, project, RUN } from "../support/sample-run.js";
import { agentNode } from "../support/workflows.js";
import { view } from "../viewer/viewing.js";
import { CHROMIUM } from "./browsers.js";

let browser;
beforeAll(async () => {
  browser = await chromium.launch(CHROMIUM);
});
afterAll(() => browser?.close());

async function open(url) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  const [errors, requests] = [[], []] as string[][];
  page.setDefaultTimeout(90_000);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("request", (request) => requests.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  return { page, requests };
}

async function openFile(steps) {
  const cwd = project(steps);
  await docket(RUN, { cwd });
  await docket(["show", "last", "--html", "run.html"], { cwd });
  return open(pathToFileURL(join(cwd, "run.html")).href);
}

const shows = (page, text) => page.locator(".details").getByText(text).first().waitFor();
const press = (page, name) => page.getByRole("button", { name }).click();
const outputOf = async (cwd) => (await docket(["show", "last", "--json"], { cwd })).json().output;

test("an evaluation's page opens a case's run, and leads back", async () => {
  const file = { $file: "a".repeat(64), name: "scan.png", mediaType: "image/png", size: 1 };
  const scan = { node: "code", label: "scan", code: `() => (${JSON.stringify({ file })})` };
  const cwd = project([scan, agentNode("writer", { state: ["text"] })]);
  const cases = [{ name: MARKUP, text: `</script>${MARKUP}`, expected: "something else" }];
  writeFileSync(join(cwd, "cases.json"), JSON.stringify(cases));
  const flags = ["--cases", "cases.json", "--host", "host.mjs", "--html", "report.html"];
  await docket(["eval", RUN[1], ...flags], { cwd });
  const { page, requests } = await open(pathToFileURL(join(cwd, "report.html")).href);
  expect(await page.textContent(".case .values dd")).toBe(
    cases[0].text.replace("\u001b", "\\u001b"),
  );
  await page.click(".trial a");
  await page.click('[data-box="writer"]');
  await shows(page, "Do it.");
  await page.click('[data-box="scan"]');
  await shows(page, "scan.png");
  // There is no server to download it from.
  expect(await page.locator(".file a").count()).toBe(0);
  expect(await page.isVisible(".case")).toBe(false);
  await page.getByText("‹ Report").click();
  await page.locator(".case").waitFor();
  expect(requests).toHaveLength(1);
});

test("the file needs no network, and a model's markup stays text", async () => {
  const { page, requests } = await openFile(DESK);
  await page.click('[data-box="writer"]');
  await shows(page, "Not a draft, please.");
  await page.getByText("Exact reply").click();
  await shows(page, '"model": "real-model"');
  expect(await page.locator('.section:has(> h3:text-is("Reply")) .value').textContent()).toContain(
    MARKUP.replace("\u001b", "\\u001b"),
  );
  expect(await page.locator("img, .details b").count()).toBe(0);
  expect(await page.evaluate("window.ran")).toBeUndefined();
  expect(requests).toEqual([page.url()]);
});

test("the keyboard walks the tree, and the graph and the bars say why a branch was taken", async () => {
  const { page } = await openFile(DESK);
  await page.locator(".rows:focus").waitFor();
  await page.keyboard.press("ArrowDown");
  await shows(page, "What is wanted?");
  expect(await page.locator(".share").allTextContents()).toEqual(["90%", "10%"]);
  expect(await page.locator(".edge.taken text").allTextContents()).toEqual([
    "rejected",
    "up to 1 task",
    "refund",
  ]);
  expect(await page.getAttribute('[data-box="handoff"]', "class")).toContain("unreached");
  await page.keyboard.press("ArrowLeft");
  await page.locator('[data-address="investigate"]').waitFor({ state: "detached" });
  await page.keyboard.press("/");
  await page.keyboard.type("scout lookup");
  await page.locator('[data-address="writer"]').waitFor({ state: "detached" });
  await page.keyboard.press("Enter");
  await shows(page, "investigate/$turn[0]/$tool[1]/scout/$turn[0]/$tool[0]");
  await shows(page, "found");
});

test("of 10,000 calls only those in view are drawn, and a failure is one key away", async () => {
  const { page } = await openFile(fanOut(10_000));
  await page.locator(".rows:focus").waitFor();
  await page.keyboard.press("n");
  await shows(page, "all[7]/each");
  await page.keyboard.press("End");
  await page.locator('[data-address="all[9999]"]').waitFor();
  expect(await page.getByRole("treeitem").count()).toBeLessThan(100);
});

test("a question is answered through a form made from its schema, and the run goes on", async () => {
  const out = {
    type: "object",
    required: ["approved", "amount"],
    properties: {
      approved: { type: "boolean" },
      amount: { type: "number", maximum: 240 },
      reason: { enum: ["late", "broken"] },
      ["__proto__"]: { type: "string", title: "Odd" },
      tags: { type: "array", items: { type: "string" } },
      unused: { type: "object", required: ["a"], properties: { a: { type: "string" } } },
    },
  };
  const cwd = project([askNode("approve", out), agentNode("slow")]);
  const { page } = await open((await view(cwd)).url);
  await page.getByText("No runs yet").waitFor();
  await docket([...RUN, "--run-id", "返金 #1"], { cwd });
  await page.getByRole("table").getByRole("link", { name: "返金 #1" }).click();
  await page.locator(".run").waitFor();
  await page.getByLabel("No", { exact: true }).check();
  await page.getByLabel("amount").fill("500");
  await page.getByLabel("broken").check();
  await page.getByLabel("Odd").fill("12");
  await press(page, "Add an item");
  await page.getByLabel("Item").fill("urgent");
  await press(page, "Answer and resume");
  expect(await page.getByRole("alert").textContent()).toContain("240");
  await page.getByLabel("amount").fill("0");
  await press(page, "Answer and resume");
  await page.locator('.row[data-address="slow"]').waitFor();
  await page.locator(".heading .pill.complete").waitFor();
  expect(JSON.stringify((await outputOf(cwd)).approve)).toBe(
    '{"approved":false,"amount":0,"reason":"broken","__proto__":"12","tags":["urgent"]}',
  );
});

test("a tool with an unknown outcome is retried, while another form keeps what was typed", async () => {
  const send = { node: "tool", label: "notify", tool: "send", timeout: "200ms" };
  const branches = [[send, agentNode("slow")], askNode("note", { type: "string" })];
  const cwd = project([{ node: "parallel", label: "both", branches }]);
  await docket(RUN, { cwd });
  const { page } = await open((await view(cwd)).url);
  await page.locator("form", { hasText: "What about note?" }).getByLabel("Answer").fill("kept");
  await press(page, "Retry the tool");
  await page.getByText("It is not known").waitFor({ state: "detached" });
  await press(page, "Answer and resume");
  await page.locator("table .pill.complete").waitFor();
  expect(await outputOf(cwd)).toMatchObject({ notify: "sent", note: "kept" });
});
