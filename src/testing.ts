export { type EvaluateOptions, type Evaluation, evaluate, liftJudge } from "./evaluation/index.js";
export { type LoadedScenario, loadScenarios, testScenarios } from "./scenarios/load.js";
