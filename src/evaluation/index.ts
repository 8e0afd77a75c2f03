export { type EvaluateOptions, evaluate } from "./evaluate.js";
export { liftJudge } from "./lift.js";
export type { Evaluation } from "./scores.js";
