// The vendor review with scripted adapters in place of models, for `npm start` and the primer.
import { load, run } from "docket";
import { loadScenarios } from "docket/testing";

export const workflow = await load(new URL("vendor-review.yaml", import.meta.url));
const scenarios = await loadScenarios(new URL("vendor-review.scenarios.yaml", import.meta.url));

export const MAIN_SCENARIOS = [
  "Full pilot",
  "Conflicting evidence",
  "Quick question",
  "Missing evidence",
];

export const scenario = (name) => scenarios.find((candidate) => candidate.name === name);

/** An ordinary host, which answers by label and notes every request. A list is used up in order. */
export function scriptedHost(replies) {
  const requests = [];
  const adapter =
    (kind) =>
    async ({ signal, ...request }) => {
      const earlier = requests.filter(({ label }) => label === request.label).length;
      requests.push({ kind, ...request });
      const given = replies[request.label];
      return Array.isArray(given) ? given[earlier] : given;
    };
  return { host: { judge: adapter("judge"), agent: adapter("agent") }, requests };
}

/** Runs a workflow, with no host at all unless there are replies, and gives all that was seen. */
export async function observe(target, input, replies) {
  const { host, requests = [] } = replies ? scriptedHost(replies) : {};
  const events = [];
  const result = await run(target, input, { host, onEvent: (event) => events.push(event) });
  return { input, ...result, requests, events };
}

/** Counts what the adapters were asked, and does not take the engine's word for it. */
export async function review(name) {
  const { input, replies } = scenario(name);
  const seen = await observe(workflow, input, replies);
  const count = (test) => seen.requests.filter(test).length;
  const counts = {
    agentSessions: count(({ kind, history }) => kind === "agent" && history.length === 0),
    judgeRequests: count(({ kind }) => kind === "judge"),
    // The judge is the first check of every review.
    reviews: count(({ label }) => label === "grounding"),
  };
  return { name, counts, ...seen };
}

export function countsTable(reviews) {
  const heading = ["Scenario", "Agent sessions", "Judge requests", "Reviews", "Status"];
  const rows = [
    heading,
    ...reviews.map(({ name, counts, status }) => [name, ...Object.values(counts), status]),
  ];
  const widths = heading.map((_, column) =>
    Math.max(...rows.map((row) => `${row[column]}`.length)),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => `${cell}`.padEnd(widths[column]))
      .join("  ")
      .trimEnd(),
  );
}
