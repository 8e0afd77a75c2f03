// `docket/temporal`. Every export here is a promise to users: see docs/reference/compatibility.md.
export { type ResumeOptions, type RunOptions, resume, run } from "./client.js";
export { openRuns, type RunsOptions } from "./runs.js";
export { runWorker, type WorkerOptions } from "./worker.js";
