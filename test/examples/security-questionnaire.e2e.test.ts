import { expect, test } from "vitest";
import { example, exampleRun } from "./example-run.js";

test("each search stays in its own session, and the writer sees none", async () => {
  const { run, requests } = exampleRun(
    "security-questionnaire/security-questionnaire.yaml",
    "security-questionnaire.mjs",
  );
  const result = await run([
    ...["--input", example("security-questionnaire/input.yaml")],
    ...["--workspace", example("security-questionnaire/policies")],
  ]);

  const lists = {
    answered: [
      { question: "encrypted", answer: "Yes.", source: "data.md" },
      { question: "pentest", answer: "Yes.", source: "incidents.md" },
    ],
    needsPerson: [
      { question: "insurance", reason: "No policy answers it." },
      { question: "outage", reason: "The search failed: adapter_error." },
    ],
  };
  expect(result.json().output).toEqual({ table: "The table.", ...lists });

  const whoSaw = (text) =>
    requests()
      .filter((request) => JSON.stringify(request).includes(text))
      .map(({ address }) => address);
  expect(whoSaw("AES-256")).toEqual(["research[0]/attempts[0]/answerer/$turn[1]"]);
  expect(whoSaw("An outside firm")).toEqual(["research[1]/attempts[1]/answerer/$turn[1]"]);
  const { label, state, tools, history } = requests().at(-1);
  expect({ label, state, tools, history }).toEqual({
    label: "writer",
    state: lists,
    tools: [],
    history: [],
  });
});
