// Labelling a judge's answers in a real Chromium.
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse, run } from "../../src/index.js";
import { open } from "../journal/stored.js";
import { folder } from "../support/cli.js";
import { document } from "../support/workflows.js";
import { view } from "../viewer/viewing.js";
import { CHROMIUM } from "./browsers.js";

const INTENTS = Array.from({ length: 77 }, (_, index) => `intent_${index}`);
const TRIAGE = {
  node: "judge",
  label: "triage",
  state: ["text"],
  out: {
    type: "object",
    properties: {
      intent: { type: "string", enum: INTENTS, description: "What does it want?" },
      urgent: { type: "boolean", description: "Is it urgent?" },
      anger: { type: "integer", description: "How angry?", criteria: ["calm", "cross", "furious"] },
    },
  },
};

let browser;
beforeAll(async () => {
  browser = await chromium.launch(CHROMIUM);
});
afterAll(() => browser?.close());

/** A run for each entry, whose judge gives `intent_5` that probability. */
async function viewing(sureness) {
  const project = folder();
  const store = open(join(project, ".docket"));
  const workflow = await parse(document([TRIAGE], { name: "desk" }));
  for (const [runId, share] of Object.entries(sureness)) {
    const probabilities = { intent_5: share, intent_60: 1 - share };
    const answers = {
      intent: { type: "choice", choice: "intent_5", probabilities },
      urgent: { type: "noul", noul: 1 },
      anger: { type: "score", score: 2, probabilities: { 2: 1 } },
    };
    const host = { judge: async () => ({ answers, model: "learned/desk.learned" }) };
    await run(workflow, { text: `<b>${runId}</b>` }, { store, runId, host });
  }
  const { url } = await view(project, "--by", "ann");
  const page = await browser.newPage();
  const errors = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => errors.push(error.message));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  return {
    page,
    shows: (text) => page.getByText(text).first().waitFor(),
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    stored: (runId) =>
      expect.poll(
        () => Object.fromEntries(store.corrections(runId).map((it) => [it.question, it.label])),
        { timeout: 30_000 },
      ),
  };
}

test("the least sure case comes first, a key gives a label, and a slip can be undone", async () => {
  const { page, shows, press, stored } = await viewing({ sure: 0.99, unsure: 0.6, middling: 0.8 });
  await page.getByRole("link", { name: "Label answers" }).click();
  await page.getByRole("link", { name: "triage" }).click();
  await shows("<b>unsure</b>");
  await press("2", "n", "0");
  await shows("<b>middling</b>");
  await shows("1 of 3 labelled");
  await stored("unsure").toEqual({ intent: "intent_60", urgent: false, anger: 0 });

  await press("Backspace");
  await stored("unsure").toEqual({ intent: "intent_60", urgent: false });
  await press("ArrowLeft", "y", "Enter");
  await stored("unsure").toEqual({ intent: "intent_60", urgent: true, anger: 2 });

  await press("t", "_", "4", "2", "Enter", "ArrowRight", "ArrowRight");
  await stored("middling").toEqual({ intent: "intent_42" });

  await page.route("**/api/corrections*", (route) => route.abort(), { times: 1 });
  await press("Enter");
  await shows("The label was not stored.");
  await press("Enter", "Enter", "Enter");
  await shows("the 1 case that you skipped");
  await stored("sure").toEqual({ intent: "intent_5", urgent: true, anger: 2 });

  await page.reload();
  await shows("Is it urgent?");
  await press("Enter", "Enter");
  await shows("Every case is labelled.");
  await shows("3 of 3 labelled");
});

test("a call's details say that it was local, and take a confirmation or a correction", async () => {
  const { page, shows, stored } = await viewing({ one: 0.9 });
  await page.getByRole("link", { name: "one" }).click();
  await page.click('[data-box="triage"]');
  await shows("A learned judge answered locally.");
  await page.getByRole("button", { name: "Confirm" }).first().click();
  await shows("Confirmed by ann");
  await page.getByLabel("Correct urgent").selectOption("no");
  await shows("Corrected to no by ann");
  await page.getByRole("button", { name: "Remove the label" }).first().click();
  await stored("one").toEqual({ urgent: false });
  await page.getByRole("link", { name: "Label this judge's other answers" }).click();
  await shows("0 of 1 labelled");
});
