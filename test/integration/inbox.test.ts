// The served page in a real Chromium, on a journal and on Temporal. SCREENSHOTS=DIR keeps pictures.
import { execSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/temporal/connection.js";
import { heldAgent, secretOf, send, serving } from "../server/serving.js";
import { docket, folder, MAIN } from "../support/cli.js";
import { askNode, project, RUN } from "../support/sample-run.js";
import { agentNode, document } from "../support/workflows.js";
import { listening, view } from "../viewer/viewing.js";
import { CHROMIUM } from "./browsers.js";
import { deleteWorkflow, startDocket, startTemporal } from "./temporal-server.js";

let browser;
beforeAll(async () => {
  browser = await chromium.launch(CHROMIUM);
});
afterAll(() => browser?.close());

async function open(url, token?) {
  const page = await browser.newPage({ viewport: { width: 1300, height: 850 } });
  const errors: string[] = [];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => errors.push(error.message));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  if (token) await signIn(page, token);
  return page;
}

const press = (within, name) => within.getByRole("button", { name }).click();
const eventually = (read) => expect.poll(read, { timeout: 45_000, interval: 200 });

async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await press(page, "Sign in");
}

async function picture(page, name) {
  const { SCREENSHOTS } = process.env;
  if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
}

/** Runs a command as a shell in another folder would. */
function paste(command) {
  const cwd = folder();
  const script = `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"`;
  writeFileSync(join(cwd, "docket"), script, { mode: 0o755 });
  const { TEMPORAL_ADDRESS } = process.env;
  execSync(command, { cwd, env: { PATH: cwd, TEMPORAL_ADDRESS }, stdio: "pipe" });
}

const DECISION = {
  type: "object",
  required: ["approved", "reason", "note"],
  properties: {
    approved: { type: "boolean" },
    amount: { type: "number", title: "Refund in euros", minimum: 0, maximum: 240 },
    reason: { type: "string", title: "Reason" },
    note: { type: ["string", "null"], title: "Note" },
  },
};
const FIVE = document(
  {
    node: "map",
    label: "all",
    items: "{orders}",
    body: [{ ...askNode("ok", DECISION), question: "Refund order {item}?" }, agentNode("write")],
  },
  { name: "five", input: { type: "object", properties: { orders: { default: [0, 1, 2, 3, 4] } } } },
);
/** Its agent works until the file "go" is there. */
const SLOW_HOST = `
import { existsSync } from "node:fs";
export default { async agent({ onDelta }) {
  onDelta({ text: "Dear customer" });
  while (!existsSync(new URL("go", import.meta.url))) await new Promise((done) => setTimeout(done, 100));
  return { value: "written" };
} };`;
const FLOWS = {
  "flows/five.json": FIVE,
  "flows/old.json": document(askNode("old"), { name: "old" }),
  "flows/quick.json": document({ node: "end", label: "done" }, { name: "quick" }),
  "host.mjs": SLOW_HOST,
};
const TOKENS = { ANN_TOKEN: secretOf("ann-of-finance"), BOB_TOKEN: secretOf("bob-of-finance") };
const CONFIG = {
  serve: {
    tokens: {
      ann: { env: "ANN_TOKEN", may: ["start", "read", "answer"] },
      bob: { env: "BOB_TOKEN", may: ["read", "answer"] },
    },
  },
};

describe.each(["a journal", "Temporal"])("on %s", (place) => {
  const onTemporal = place === "Temporal";
  let temporal;
  beforeAll(async () => {
    if (onTemporal) temporal = await startTemporal();
  });
  afterAll(() => temporal?.stop());

  /** Serves the folder's workflows with its host. */
  async function serve(cwd) {
    if (onTemporal) {
      const worker = startDocket(["worker", "--host", "host.mjs"], { cwd });
      onTestFinished(async () => void (await worker.stop()));
      await worker.says("Ready");
    }
    const flags = onTemporal ? ["--temporal"] : ["--host", "host.mjs"];
    return (await listening(["serve", "flows", ...flags], { cwd, env: TOKENS })).url;
  }

  test("answers are stored or refused at once, and nothing that was typed is lost", async () => {
    const cwd = folder({ ...FLOWS, "docket.config.yaml": CONFIG });
    const url = await serve(cwd);
    const call = (route, body?) =>
      send(url, route, body, { authorization: `Bearer ${TOKENS.ANN_TOKEN}` });
    await call("POST /v1/workflows/five/runs?wait=60", { runId: "a" });
    const form = (page, item) => page.locator("form", { hasText: `Refund order ${item}?` });
    async function fill(page, item, choice) {
      await form(page, item).getByLabel(choice, { exact: true }).check();
      await form(page, item).getByLabel("Reason").fill(`Reason ${item}`);
    }

    const ann = await open(url, "wrong");
    await ann.getByText("That token is not known.").waitFor();
    await picture(ann, "sign-in");
    await signIn(ann, TOKENS.ANN_TOKEN);

    // A blank is asked about, and a misfit is told by its title and limit.
    await form(ann, 0).getByLabel("No", { exact: true }).check();
    await form(ann, 0).getByLabel("Refund in euros").fill("500");
    await form(ann, 0).getByLabel("Note").fill("plain text");
    await press(form(ann, 0), "Answer and resume");
    await ann.getByText("Reason is blank.").waitFor();
    await press(ann, "Send it anyway");
    await ann.getByText("Refund in euros must be at most 240, but is 500.").waitFor();
    await picture(ann, "inbox");
    await form(ann, 0).getByLabel("Refund in euros").fill("12.5");

    // The loser of two is told who answered what, also after a reload.
    const bob = await open(url, TOKENS.BOB_TOKEN);
    await fill(bob, 0, "Yes");
    await fill(ann, 0, "No");
    await fill(ann, 3, "Yes");
    await press(form(ann, 0), "Answer and resume");
    await bob.getByText("Already answered by ann").waitFor();
    await bob.reload();
    expect(await bob.getByRole("alert").textContent()).toMatch(/false.*plain text.*not used.*true/);
    await picture(bob, "too-late");

    // The run is running, and the other questions and the draft are there.
    await ann.reload();
    await eventually(() => ann.locator("form").count()).toBe(4);
    expect((await call("GET /v1/runs/a")).body.status).toBe("running");
    await press(form(ann, 3), "Write JSON");
    const json = form(ann, 3).getByLabel("Answer");
    expect(JSON.parse(await json.inputValue())).toEqual({
      approved: true,
      reason: "Reason 3",
      note: null,
    });
    await json.fill('{"approved": false, "reason": "From JSON", "note": null}');
    await press(form(ann, 3), "Use the form");

    // On the run's page, an item has its own form.
    await form(ann, 3).locator("..").getByRole("link").click();
    await ann.locator('.row[data-address="all[3]"]').click();
    await eventually(() => ann.locator("form .asked").allTextContents()).toEqual([
      "Refund order 3?",
    ]);
    expect(await ann.getByLabel("Reason").inputValue()).toBe("From JSON");
    await picture(ann, "run");
    await press(ann, "Answer and resume");

    // Several in a row are stored while every agent is still at work.
    for (const item of [1, 2, 4]) {
      await fill(bob, item, "Yes");
      await press(form(bob, item), "Answer and resume");
    }
    await eventually(async () => (await call("GET /v1/questions")).body.questions).toEqual([]);
    await ann.locator('.row[data-address="all[3]/write"]').click();
    await ann.getByText("Dear customer").waitFor();
    writeFileSync(join(cwd, "go"), "");
    await ann.locator(".heading .pill.complete").waitFor();
    const { text } = await call("GET /v1/runs/a/events");
    expect(text).toContain(
      '{"approved":false,"amount":12.5,"reason":"Reason 0","note":"plain text"}',
    );
    expect(text).toContain('{"approved":false,"reason":"From JSON","note":null}');
    expect(text.match(/"by":"bob"/g)).toHaveLength(3);
  });

  test("filters, the page and the scroll position are kept by Back and by a reload", async () => {
    const url = await serve(folder(FLOWS));
    const start = (name, body, query = "") =>
      send(url, `POST /v1/workflows/${name}/runs${query}`, body);
    await start("old", { runId: "wanted", input: { customer: "Ada Müller" } }, "?wait=60");
    for (let index = 0; index < 90; index++) await start("quick", { runId: `run-${index}` });
    const page = await open(url);
    const ids = () => page.locator("tbody a").allTextContents();
    await page.getByRole("link", { name: "Older runs" }).click();
    const link = page.getByRole("link", { name: "run-5", exact: true });
    await link.scrollIntoViewIfNeeded();
    const scrolled = await page.evaluate("scrollY");
    await link.click();
    await page.locator(".run").waitFor();
    await page.goBack();
    await link.waitFor();
    expect(scrolled).toBeGreaterThan(0);
    // The place is taken up again once the questions above the list have loaded too.
    await eventually(() => page.evaluate("scrollY")).toBe(scrolled);

    await page.getByLabel("Search").fill("müller");
    await eventually(ids).toEqual(["wanted"]);
    await page.getByLabel("Search").fill("");
    await page.getByLabel("Status").selectOption("waiting");
    await page.getByLabel("From").fill("2001-01-01");
    await page.reload();
    await eventually(ids).toEqual(["wanted"]);
    await picture(page, "filters");
    await page.getByLabel("To", { exact: true }).fill("2001-01-01");
    await page.getByText("No run fits.").waitFor();
  });

  test.runIf(onTemporal)(
    "a deleted run and its reused id are shown as they are, and a shown command runs",
    async () => {
      const cwd = folder(FLOWS);
      const runId = "-it's 1";
      const url = await serve(cwd);
      await send(url, "POST /v1/workflows/five/runs?wait=60", { runId, input: { orders: [0] } });
      const page = await open(`${url}#${new URLSearchParams({ run: runId })}`);
      await page.locator('.row[data-address="all"]').waitFor();
      const answers = { "all[0]/ok": { approved: true, reason: "", note: null } };
      await send(url, `POST /v1/runs/${encodeURIComponent(runId)}/answers`, { answers });
      const client = await connect();
      onTestFinished(() => client.connection.close());
      await client.workflow.getHandle(runId).signal("stop");
      const command = await page.locator(".command").textContent();
      writeFileSync(join(cwd, "go"), "");
      paste(command);
      await page.locator(".heading .pill.complete").waitFor();

      await deleteWorkflow(runId);
      await page.getByText("There is no such run.").waitFor();
      await send(url, "POST /v1/workflows/old/runs", { runId });
      await page.locator('.row[data-address="old"]').waitFor();
      expect(await page.locator('.row[data-address="all"]').count()).toBe(0);
    },
  );
});

test("a reused id and a deleted journal are shown as they are, and a shown command runs", async () => {
  const cwd = project([askNode("old"), agentNode("crash")]);
  const id = "-it's 1";
  await docket([...RUN, `--run-id=${id}`], { cwd });
  const page = await open(`${(await view(cwd)).url}#${new URLSearchParams({ run: id })}`);
  await page.locator('.row[data-address="old"]').waitFor();
  await docket(["resume", "--answer", "old=true", "--", id], { cwd });
  const command = await page.locator(".command").textContent();
  await picture(page, "interrupted");
  writeFileSync(join(cwd, "host.mjs"), 'export default { agent: async () => ({ value: "ok" }) };');
  paste(command);
  await page.locator(".heading .pill.complete").waitFor();

  await docket(["prune", "--", id], { cwd });
  writeFileSync(join(cwd, "flow.json"), JSON.stringify(document(askNode("fresh"))));
  await docket([...RUN, `--run-id=${id}`], { cwd });
  await page.locator('.row[data-address="fresh"]').waitFor();
  expect(await page.locator('.row[data-address="old"]').count()).toBe(0);
  await page.getByLabel("Yes").check();
  await press(page, "Answer and resume");
  await page.locator(".heading .pill.complete").waitFor();

  rmSync(join(cwd, ".docket"), { recursive: true });
  await page.getByText("There is no such run.").waitFor();
  await page.getByRole("link", { name: "Runs" }).click();
  await page.getByText("No runs yet").waitFor();
  await docket([...RUN, "--run-id=again"], { cwd });
  await page.getByRole("table").getByRole("link", { name: "again" }).waitFor();
});

/** The numbers in the page that are drawn on more than one line. */
const BROKEN_NUMBERS = `(() => {
  const broken = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    for (const { 0: number, index } of text.data.matchAll(/\\d[\\d,.]*\\d/g)) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + number.length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) broken.push(number);
    }
  }
  return broken;
})()`;

test("no number breaks across lines, however narrow the page", async () => {
  const cwd = project([agentNode("count", { out: { type: "array" } }), askNode("ok")]);
  const rows = [{ description: "word ".repeat(60), amount: 1234567.89, nested: { units: 98765 } }];
  const reply = {
    value: rows,
    usage: { inputTokens: 1234567, outputTokens: 76543, costUsd: 12.3456 },
  };
  writeFileSync(
    join(cwd, "host.mjs"),
    `export default { agent: () => (${JSON.stringify(reply)}) };`,
  );
  writeFileSync(join(cwd, "input.json"), JSON.stringify({ rows }));
  await docket([...RUN, "--run-id", "a-long-name-".repeat(8), "--input", "input.json"], { cwd });
  const page = await open((await view(cwd)).url);
  async function expectWhole(shown) {
    await page.setViewportSize({ width: 1300, height: 850 });
    await page.getByText(shown).first().waitFor();
    for (const width of [1300, 900, 700, 380]) {
      await page.setViewportSize({ width, height: 850 });
      await picture(page, `numbers-${shown}-${width}`);
      expect(await page.evaluate(BROKEN_NUMBERS)).toEqual([]);
    }
  }
  await expectWhole("Cost");
  await page.locator("tbody a").click();
  await page.locator('.row[data-address="count"]').click();
  await expectWhole("1234567.89");
});

test("a form uploads a file as the answer, and the run links to it", async () => {
  const { url, runs, stopped } = await serving({ tokens: { ann: { may: ["read", "answer"] } } });
  await stopped("scan", "a");
  const page = await open(url, secretOf("ann"));
  const file = { name: "signed.txt", mimeType: "text/plain", buffer: Buffer.from("Ann") };
  await page.getByLabel("Answer").setInputFiles(file);
  await page.getByText("Uploaded signed.txt").waitFor();
  await press(page, "Answer and resume");
  await page.locator("table .pill.complete").waitFor();
  expect((await runs.get("a")).output).toMatchObject({ signed: { name: "signed.txt", size: 3 } });
  await page.locator("tbody a").click();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "signed.txt" }).first().click();
  expect(readFileSync(await (await download).path(), "utf8")).toBe("Ann");
});

test("an EventSource gets each stored event once, across a restart, and then stops", async () => {
  const { agent, turn } = heldAgent();
  const tokens = { ann: { may: ["read"] } };
  const first = await serving({ tokens });
  await first.stopped("refund", "a");
  const page = await open(first.url, secretOf("ann"));
  await page.locator("form.question").waitFor();
  await page.evaluate(`
    window.seen = [];
    window.source = new EventSource("v1/runs/a/events");
    source.onmessage = ({ data }) => seen.push(JSON.parse(data));`);
  await eventually(() => page.evaluate("seen.at(-1)?.status")).toBe("waiting");
  await first.stop();
  const port = Number(new URL(first.url).port);
  const { runs } = await serving({ tokens, agent, port, home: first.home });
  await runs.answer("a", { answers: { approve: true } });
  const { onDelta, end } = await turn();
  await eventually(() => page.evaluate("seen.at(-1).call?.kind")).toBe("agent");
  onDelta({ text: "Dear" });
  await eventually(() => page.evaluate("seen.at(-1).text")).toBe("Dear");
  end();
  await eventually(() => page.evaluate("source.readyState === EventSource.CLOSED")).toBe(true);
  const sequences = (await page.evaluate("seen")).flatMap(({ sequence }) => sequence ?? []);
  expect(sequences).toEqual((await runs.read("a")).events.map((_, index) => index + 1));
});
