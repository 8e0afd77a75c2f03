export { type LoadedScenario, loadScenarios, testScenarios } from "./load.js";
