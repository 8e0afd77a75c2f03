// examples/vendor-review as plain functions, for the peers. Like Docket, they validate the input
// and every reply. Unlike Docket, they run their code in the host's own process.
import { z } from "zod";
import { ask } from "./case.mjs";

const text = z.string();
const Request = z.object({
  vendor: text,
  question: text,
  requiredTopics: z.array(text).min(1),
  sources: z.array(z.object({ id: text, text })),
});
const Depth = z.enum(["quick", "full"]);
const Findings = z.object({
  findings: z.array(z.object({ topic: text, sourceId: text, quote: text.min(1) })).max(12),
});
const Classification = z.object({ status: z.enum(["supported", "conflicting", "missing"]) });
const Ruling = z.object({ resolved: z.boolean(), explanation: text });
const Report = z.object({
  recommendation: z.enum(["proceed", "proceed-with-conditions", "decline"]),
  summary: text,
  citations: z.array(text).min(1),
});
const Grounded = z.object({ grounded: z.boolean() });

const MAX_REVIEWS = 2;

async function askFor(schema, label, state) {
  return schema.parse(await ask(label, state));
}

/** Each takes the state, and gives what it adds. */
export const STEPS = {
  scope: async (state) => ({ depth: await askFor(Depth, "scope", state) }),
  checkFacts: (state) => askFor(Findings, "fact-checker", state),
  researchProduct: async (state) => ({
    product: await askFor(Findings, "product-researcher", state),
  }),
  researchSecurity: async (state) => ({
    security: await askFor(Findings, "security-researcher", state),
  }),
  joinFindings: ({ product, security }) => ({
    findings: [...product.findings, ...security.findings],
  }),
  keepQuoted: ({ findings, sources }) => ({
    evidence: findings.filter(({ sourceId, quote }) =>
      sources.some(({ id, text }) => id === sourceId && text.includes(quote)),
    ),
  }),
  classify: (state) => askFor(Classification, "evidence-classifier", state),
  decide({ status, requiredTopics, evidence }) {
    const uncited = requiredTopics.filter((topic) => !evidence.some((e) => e.topic === topic));
    const missing = uncited.length > 0 || status === "missing";
    const wanted = (uncited.length > 0 ? uncited : requiredTopics).join(", ");
    return { gate: { missing, needsSenior: !missing && status === "conflicting", wanted } };
  },
  rule: async (state) => ({ ruling: await askFor(Ruling, "senior-reviewer", state) }),
  write: async (state) => ({
    report: await askFor(Report, "writer", state),
    reviews: (state.reviews ?? 0) + 1,
  }),
  ground: (state) => askFor(Grounded, "grounding", state),
  checkCitations: ({ report, evidence, grounded }) => ({
    accepted: grounded && report.citations.every((id) => evidence.some((e) => e.sourceId === id)),
  }),
};

export const STATE_KEYS = [
  ...Object.keys(Request.shape),
  ...["depth", "product", "security", "findings", "evidence", "status", "gate", "ruling"],
  ...["report", "reviews", "grounded", "accepted"],
];

export const accept = (input) => Request.parse(input);
export const isEscalated = ({ gate, ruling }) => gate.missing || ruling?.resolved === false;
export const needsRewrite = ({ accepted, reviews }) => !accepted && reviews < MAX_REVIEWS;

export function finish(state) {
  if (isEscalated(state)) return { askFor: state.gate.wanted };
  if (!state.accepted) throw new Error("The report was rejected.");
  return Report.parse(state.report);
}

async function research(steps, state) {
  if (state.depth === "quick") return steps.checkFacts(state);
  const found = await Promise.all([steps.researchProduct(state), steps.researchSecurity(state)]);
  return steps.joinFindings(Object.assign({}, ...found));
}

export async function writeAndCheck(steps, before) {
  const state = { ...before, ...(await steps.write(before)) };
  Object.assign(state, await steps.ground(state));
  return Object.assign(state, await steps.checkCitations(state));
}

/** The whole review in plain JavaScript. `steps` is `STEPS`, or the same wrapped by an engine. */
export async function review(steps, input) {
  const state = accept(input);
  Object.assign(state, await steps.scope(state));
  Object.assign(state, await research(steps, state));
  for (const step of [steps.keepQuoted, steps.classify, steps.decide]) {
    Object.assign(state, await step(state));
  }
  if (state.gate.needsSenior) Object.assign(state, await steps.rule(state));
  if (isEscalated(state)) return finish(state);
  do Object.assign(state, await writeAndCheck(steps, state));
  while (needsRewrite(state));
  return finish(state);
}
