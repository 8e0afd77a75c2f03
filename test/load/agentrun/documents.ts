import { parse, run } from "../../../src/index.js";

export const SCHEMAS = {
  Any: { type: "object" },
  Note: { type: "object", properties: { text: { type: "string" } } },
  Fit: { type: "object", properties: { fits: { type: "boolean", description: "Does it fit?" } } },
};

export const chain = (...steps) => ({ node: "chain", steps });

export const v2 = (root, { schemas, ...rest } = {}) => ({
  v: 2,
  name: "test",
  schemas: { ...SCHEMAS, ...schemas },
  output: { schemaId: "Any" },
  root: Array.isArray(root) ? chain(...root) : root,
  ...rest,
});

export const code = (label, code, fields) => ({ node: "code", label, code, ...fields });

export const agent = (label, fields) => ({
  node: "agent",
  label,
  instructions: "Take a note.",
  out: "Note",
  ...fields,
});

export const call = (label, fields) => ({
  node: "call",
  label,
  via: "tool",
  tool: "fetch",
  out: "Any",
  deadline_s: 5,
  ...fields,
});

export const gate = (when, fields) => ({
  node: "escalate",
  label: "gate",
  when,
  kind: "review",
  stage: "intake",
  summary: "Look at this.",
  ...fields,
});

/** A judge's raw answers, from the probability of yes for each question. */
export const yes = (probabilities) => ({
  answers: Object.fromEntries(
    Object.entries(probabilities).map(([id, noul]) => [id, { type: "noul", noul }]),
  ),
});

/** Runs a document. The judge's replies and the tool's results are used up in order. */
export async function runV2(document, input = {}, { judge = [], notes = [], fetched = [] } = {}) {
  const requests = [];
  const take = (replies, request) => {
    requests.push(request);
    const reply = replies.shift();
    if (reply instanceof Error) throw reply;
    return reply;
  };
  const host = {
    agent: async (request) => ({ value: take(notes, request) ?? { text: "noted" } }),
    judge: async (request) => take(judge, request),
    tools: { fetch: { run: (args) => take(fetched, args) } },
  };
  const workflow = await parse(document);
  return { ...(await run(workflow, input, { host })), requests, warnings: workflow.diagnostics };
}

export async function diagnosticsOf(document) {
  return parse(document).then(
    (workflow) => workflow.diagnostics,
    (error) => error.diagnostics ?? Promise.reject(error),
  );
}
