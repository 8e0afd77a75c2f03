export { type Diagnostic, WorkflowError } from "./language/diagnostic.js";
export type { Workflow } from "./language/workflow.js";
export { load, parse } from "./runtime/load.js";
