// LangGraph's graph API.
import { Annotation, END, interrupt, Send, START, StateGraph } from "@langchain/langgraph";
import { invoke, openCheckpointer, startAsking } from "./langgraph-runner.mjs";

const results = Annotation({ reducer: (all, more) => all.concat(more), default: () => [] });

function graphOf(keys, channels) {
  const plain = Object.fromEntries(keys.map((key) => [key, Annotation()]));
  return new StateGraph(Annotation.Root({ ...plain, ...channels }));
}

// One node that leads back to itself, which LangGraph runs faster than a node for each step.
export async function chain({ steps, call, directory }) {
  const graph = graphOf(["n", "documents"])
    .addNode("step", async ({ n }) => ({ n: await call(n) }))
    .addEdge(START, "step")
    .addConditionalEdges("step", ({ n }) => (n < steps ? "step" : END))
    .compile({ checkpointer: await openCheckpointer(directory) });
  return async (input) => {
    const { n, documents } = await invoke(graph, input, { recursionLimit: steps + 1 });
    return { n, documents: documents.length };
  };
}

export async function fanOut({ concurrency, call, directory }) {
  const graph = graphOf(["items"], { results })
    .addNode("step", async ({ item }) => ({ results: [await call(item)] }))
    .addConditionalEdges(START, ({ items }) => items.map((item) => new Send("step", { item })))
    .compile({ checkpointer: await openCheckpointer(directory) });
  return async (input) => (await invoke(graph, input, { maxConcurrency: concurrency })).results;
}

export async function vendorReview({ directory }) {
  const { STEPS, STATE_KEYS, accept, finish, needsRewrite } = await import(
    "../vendor-review/steps.mjs"
  );
  const graph = graphOf(STATE_KEYS)
    .addNode(STEPS)
    .addEdge(START, "scope")
    .addConditionalEdges("scope", ({ depth }) =>
      depth === "quick" ? "checkFacts" : ["researchProduct", "researchSecurity"],
    )
    .addEdge("checkFacts", "keepQuoted")
    .addEdge(["researchProduct", "researchSecurity"], "joinFindings")
    .addEdge("joinFindings", "keepQuoted")
    .addEdge("keepQuoted", "classify")
    .addEdge("classify", "decide")
    .addConditionalEdges("decide", ({ gate }) => {
      if (gate.missing) return END;
      return gate.needsSenior ? "rule" : "write";
    })
    .addConditionalEdges("rule", ({ ruling }) => (ruling.resolved ? "write" : END))
    .addEdge("write", "ground")
    .addEdge("ground", "checkCitations")
    .addConditionalEdges("checkCitations", (state) => (needsRewrite(state) ? "write" : END))
    .compile({ checkpointer: await openCheckpointer(directory) });
  return async (input) => finish(await invoke(graph, accept(input)));
}

// The question and the step after it are one node, which spares LangGraph a subgraph.
export async function questions({ items, call, directory }) {
  const graph = graphOf(["items"], { results })
    .addNode("step", async ({ item }) => ({ results: [await call(interrupt(item))] }))
    .addConditionalEdges(START, (state) => state.items.map((item) => new Send("step", { item })))
    .compile({ checkpointer: await openCheckpointer(directory) });
  return () => startAsking(graph, { items });
}
