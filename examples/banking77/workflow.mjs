// Prints the workflow. It is made here because its 77 options come from the data set.
import { readDataFile } from "./data.mjs";

const intent = {
  type: "string",
  description: "What does the bank's customer want?",
  enum: JSON.parse(readDataFile("categories.json")),
};

const workflow = {
  version: 1,
  name: "banking77",
  input: { type: "object", required: ["text"], properties: { text: { type: "string" } } },
  steps: {
    node: "judge",
    label: "triage",
    state: ["text"],
    out: { type: "object", properties: { intent } },
  },
  result: "{triage.intent}",
};

console.log(JSON.stringify(workflow, null, 2));
