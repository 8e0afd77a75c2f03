// Who is measured. Each file exports a function for each shape of workload, which builds the
// workflow and gives a function from an input to its output. An extra one runs only if `--engine` names it.
export const ENGINES = {
  docket: { title: "Docket", file: "docket.mjs" },
  // The build that `--beside` names.
  "other-build": { title: "Other build", file: "docket.mjs" },
  // A tool that must not run twice is also journaled before it starts. No peer offers that.
  "docket-unrepeatable": {
    title: "Docket, unrepeatable",
    file: "docket.mjs",
    options: { repeatable: false },
    isExtra: true,
  },
  "langgraph-graph": { title: "LangGraph, graph API", file: "langgraph-graph.mjs", peer: true },
  "langgraph-functional": {
    title: "LangGraph, functional API",
    file: "langgraph-functional.mjs",
    // Of many tasks that interrupt, it reports only the first, so no other can be answered.
    lacks: "questions",
    peer: true,
  },
  mastra: { title: "Mastra", file: "mastra.mjs", peer: true },
  "by-hand": { title: "By hand", file: "by-hand.mjs" },
  // What commits cost in SQLite, with no engine around them.
  "by-hand-sqlite": {
    title: "By hand, in SQLite",
    file: "by-hand.mjs",
    options: { sqlite: true },
    isExtra: true,
  },
};
