import { expect, test } from "vitest";
import { evaluationPage } from "../../src/evaluation/report/page.js";
import { evaluate } from "../../src/testing.js";
import { firstOptions, recording, TOPIC, workflowOf } from "./judges.js";

test("on an evaluation's page each text has its own direction, and a cut leaves an emoji whole", async () => {
  const texts = ["iPhone لا يعمل منذ أمس", `${"x".repeat(997)}👨‍👩‍👧`];
  const cases = texts.map((text) => ({ text, expected: "other" }));
  const host = recording(firstOptions);
  const page = evaluationPage(await evaluate(await workflowOf([TOPIC]), "triage", cases, { host }));
  expect(page).toContain(`text: <bdi dir="rtl">${texts[0]}</bdi>`);
  expect(page).toContain("xx…</td>");
});
