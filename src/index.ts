// Every export here is a promise to users: see docs/compatibility.md.
import { openStore as openJournal, type Store } from "./journal/store.js";

export type { RunSummary, Store } from "./journal/store.js";
export { type Diagnostic, WorkflowError } from "./language/diagnostic.js";
export { CallError, DocketError } from "./language/errors.js";
export type { RunEvent } from "./language/events.js";
export type {
  AgentReply,
  AgentRequest,
  Host,
  JudgeReply,
  JudgeRequest,
  Tool,
} from "./language/host.js";
export type { Json } from "./language/json.js";
export type { RunResult } from "./language/outcome.js";
export type { Workflow } from "./language/workflow.js";
export { load, parse } from "./runtime/load.js";
export { type ResumeOptions, resume } from "./runtime/resume.js";
export { type RunOptions, run } from "./runtime/run.js";

/** Opens the journal in `directory`, creating both if need be. */
export const openStore: (directory: string) => Store = openJournal;
