// One workflow with a little of everything, and a host for it, as files for the command line.
import { folder } from "./cli.js";
import { agentNode, document } from "./workflows.js";

export const MARKUP = '</script><img src=x onerror="window.ran=1"><b>bold</b>\u001b[31m';

const SCOUT = "---\nname: scout\ndescription: Looks things up.\ntools: lookup\n---\nFind facts.\n";

export const askNode = (label, out: object = { type: "boolean" }) => ({
  node: "ask",
  label,
  question: `What about ${label}?`,
  out,
});

export const DESK = [
  {
    node: "router",
    label: "triage",
    state: {},
    instructions: "What is wanted?",
    branches: {
      refund: {
        criteria: "Money back.",
        body: agentNode("investigate", {
          model: "asked-for",
          tools: ["lookup"],
          delegates: ["scout"],
          maxTasks: 1,
        }),
      },
      other: { criteria: "The rest.", body: { node: "escalate", label: "handoff", reason: "No." } },
    },
  },
  { node: "code", label: "never", when: "false", code: "s => 1" },
  agentNode("writer", {
    verify: { checks: [{ assert: "writer != 'draft'", feedback: "Not a draft, please." }] },
  }),
];

/** Each item's request holds the same 100 KB. */
export const fanOut = (count) => [
  {
    node: "code",
    label: "list",
    code: `s => ({ ids: Array.from({ length: ${count} }, (_, i) => i), shared: "long ".repeat(20000) })`,
  },
  {
    node: "map",
    label: "all",
    items: "{ids}",
    itemErrorsAs: "errors",
    body: agentNode("each", { state: ["item", "shared"] }),
  },
];

const HOST = `
import { existsSync, writeFileSync } from "node:fs";
const SENT = new URL("sent", import.meta.url);
const details = { model: "real-model", usage: { inputTokens: 100, outputTokens: 10, costUsd: 0.01 } };
const probabilities = { refund: 0.9, other: 0.1 };
export default {
  judge: async () => ({ ...details, answers: { branch: { type: "choice", choice: "refund", probabilities } } }),
  async agent({ label, history, state }) {
    if (state.item % 1000 === 7) throw new Error(${JSON.stringify(MARKUP)});
    if (label === "crash") setTimeout(() => process.kill(process.pid, "SIGKILL"), 1000);
    if (label === "slow" || label === "crash") await new Promise((resolve) => setTimeout(resolve, 1500));
    if (history.length > 0) return { ...details, value: ${JSON.stringify(MARKUP)} };
    const lookup = { id: "a", name: "lookup", args: { order: 12 } };
    const task = { id: "b", name: "task", args: { agent: "scout", description: "Look." } };
    const toolCalls = { investigate: [lookup, task], scout: [lookup] }[label];
    return toolCalls ? { ...details, toolCalls } : { ...details, value: "draft" };
  },
  tools: {
    lookup: { repeatable: true, run: () => "found" },
    // Its first call never answers.
    send: { run: () => (existsSync(SENT) ? "sent" : new Promise(() => writeFileSync(SENT, ""))) },
  },
};`;

export const RUN = ["run", "flow.json", "--host", "host.mjs"];

export function project(steps) {
  return folder({
    "flow.json": document(steps, { agents: ["scout.md"] }),
    "scout.md": SCOUT,
    "host.mjs": HOST,
  });
}
