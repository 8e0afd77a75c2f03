// Every export here is a promise to users: see docs/reference/compatibility.md.
import { openStore as openJournal, type Store, type StoreOptions } from "./journal/store.js";

export { type Diagnostic, WorkflowError } from "./base/diagnostic.js";
export { DocketError } from "./base/errors.js";
export type { FileReference } from "./base/file-reference.js";
export type { Json } from "./base/json.js";
export { type Plan, plan } from "./check/bounds/plan.js";
export type { Budget } from "./generated/workflow.js";
export type { Store, StoredRun as RunSummary } from "./journal/store.js";
export type { Answer } from "./language/answers.js";
export type { Question } from "./language/questions.js";
export type { Workflow } from "./language/workflow.js";
export { CallError } from "./protocol/call-error.js";
export type { RunEvent } from "./protocol/events.js";
export type {
  AgentReply,
  AgentRequest,
  Host,
  JudgeReply,
  JudgeRequest,
  Tool,
  ToolContext,
  Turn,
} from "./protocol/host.js";
export type { OpenQuestion, RunResult } from "./protocol/outcome.js";
export type { Usage } from "./protocol/usage.js";
export { load, parse } from "./runtime/load.js";
export { type ResumeOptions, resume } from "./runtime/resume.js";
export { type RunOptions, run } from "./runtime/run.js";

/** Opens the journal in `directory`, creating both if need be. */
export const openStore: (directory: string, options?: StoreOptions) => Store = openJournal;
