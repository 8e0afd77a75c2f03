// Who is measured. Each file exports a function for each shape of workload, which builds the
// workflow and gives a function from an input to its output.
export const ENGINES = {
  docket: { file: "docket.mjs" },
  // A tool that must not run twice is also journaled before it starts. No peer offers that.
  "docket-unrepeatable": { file: "docket.mjs", options: { repeatable: false }, onlyDurable: true },
  "langgraph-graph": { file: "langgraph-graph.mjs", peer: true },
  "langgraph-functional": { file: "langgraph-functional.mjs", peer: true },
  mastra: { file: "mastra.mjs", peer: true },
  "by-hand": { file: "by-hand.mjs" },
};
