// Reads a scenario file, and works out the scenarios that extend others.

import type { Operation } from "fast-json-patch";
import { diagnose, type Place, WorkflowError } from "../base/diagnostic.js";
import { messageOf } from "../base/errors.js";
import { type Json, type JsonObject, mapValues, member, type Path } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { pathFrom } from "../base/paths.js";
import { didYouMean, quote } from "../base/wording.js";
import type {
  Expectation,
  ScenarioFile,
  ScriptedReply,
  WrittenScenario,
} from "../generated/scenarios.js";
import { validate } from "../generated/scenarios-validator.cjs";
import type { Budget } from "../generated/workflow.js";
import { readSource, type Source, sourceOrThrow } from "../load/source.js";
import { structured } from "../load/structure.js";
import type { Models } from "../protocol/host.js";
import { validatorOf } from "../schema/validation.js";
import { explainViolations, violationsOf } from "../schema/violations.js";
import { applyOperation } from "./patch.js";
import { type Rule, readRules } from "./rules/read.js";

export type Replies = Record<string, ScriptedReply | ScriptedReply[]>;

export interface Scenario {
  name: string;
  place: Place;
  input: JsonObject;
  /** `models` and `budget` are the run's options of the same names. */
  models: Models;
  budget: Budget;
  replies: Replies;
  /** The replies that it has from the scenario which it extends, and need not use. */
  inherited: Replies;
  tools: NonNullable<ScenarioFile["tools"]>;
  expect: Expectation;
  requests?: WrittenScenario["requests"];
}

export interface Suite {
  file: string;
  workflowFile: string;
  tools: Scenario["tools"];
  rules: Rule[];
  /** In the file's order. */
  scenarios: Scenario[];
}

function refuse(source: Source, code: string, message: string, at: Path): never {
  throw new WorkflowError([diagnose("error", code, message, source.locate(at))]);
}

function checkTools(source: Source, tools: Scenario["tools"]): void {
  for (const [name, { parameters = {} }] of Object.entries(tools)) {
    try {
      validatorOf(parameters);
    } catch (error) {
      const message = `The parameters of ${quote(name)} are not a usable JSON Schema: ${messageOf(error)}.`;
      refuse(source, "invalid-schema", message, ["tools", name, "parameters"]);
    }
  }
}

function patched(
  source: Source,
  index: number,
  { patch = [], ...fields }: WrittenScenario,
): WrittenScenario {
  const at = ["scenarios", index, "patch"];
  let result = fields as unknown as Json;
  for (const [step, operation] of patch.entries()) {
    try {
      result = applyOperation(result, operation as Operation);
    } catch (error) {
      const cause = messageOf(error).split("\n")[0];
      const message = `Cannot ${operation.op} ${quote(operation.path)}: ${cause}.`;
      refuse(source, "invalid-patch", message, [...at, step]);
    }
  }
  const violations = violationsOf(validate, { workflow: "any", scenarios: [result] });
  if (violations.length === 0) return result as unknown as WrittenScenario;
  const within = violations.map((found) => ({ ...found, path: found.path.slice(2) }));
  const message = `The patched scenario is not valid: ${explainViolations(within, "It")}`;
  return refuse(source, "invalid-patch", message, at);
}

type Resolved = WrittenScenario & Pick<Scenario, "inherited">;

function resolveScenarios(source: Source, written: WrittenScenario[]): Resolved[] {
  const names = written.map(({ name }) => String(name));
  const resolved = new Map<number, Resolved>();

  function parentOf(index: number, name: string, descendants: number[]): Resolved {
    const at = ["scenarios", index, "extends"];
    const parent = names.indexOf(name);
    if (parent < 0) {
      const message = `No scenario is named ${quote(name)}.${didYouMean(name, names)}`;
      refuse(source, "unknown-scenario", message, at);
    }
    if (descendants.includes(parent)) {
      refuse(source, "invalid-value", `${quote(name)} would extend itself.`, at);
    }
    if (descendants.length > LIMITS.nesting) {
      const message = `More than ${LIMITS.nesting} scenarios in a row extend a later one. Put ${quote(name)} first.`;
      refuse(source, "too-large", message, at);
    }
    return resolved.get(parent) ?? resolveOne(parent, descendants);
  }

  function resolveOne(index: number, descendants: number[]): Resolved {
    const own = written[index] as WrittenScenario;
    if (own.extends === undefined) return { ...own, inherited: {} };
    const parent = parentOf(index, String(own.extends), [...descendants, index]);
    // A derived scenario asks other things than its parent, so the pins stay behind.
    const { inherited: _, requests: _pins, replies = {}, ...fields } = parent;
    const merged = {
      input: {},
      expect: {},
      ...fields,
      ...own,
      replies: { ...replies, ...own.replies },
    };
    const inherited = Object.entries(replies).filter(
      ([key]) => !Object.hasOwn(own.replies ?? {}, key),
    );
    const scenario = {
      ...patched(source, index, merged),
      inherited: Object.fromEntries(inherited),
    };
    resolved.set(index, scenario);
    return scenario;
  }

  return names.map((name, index) => {
    if (names.indexOf(name) !== index) {
      const message = `Two scenarios are named ${quote(name)}.`;
      refuse(source, "duplicate-name", message, ["scenarios", index, "name"]);
    }
    return { ...resolveOne(index, []), name };
  });
}

export function suiteOf(source: Source): Suite {
  if (member(source.value, "steps") && !member(source.value, "scenarios")) {
    const message = "This is a workflow. Name its scenario file, or the folder that holds that.";
    refuse(source, "missing-key", message, []);
  }
  const file = structured<ScenarioFile>(source, validate);
  const { workflow, scenarios: written, tools = {} } = file;
  const rules = readRules(source, file.rules ?? []);
  if (written.length + rules.length === 0) {
    const message = '"scenarios" must have at least 1 item, unless the file has "rules".';
    refuse(source, "invalid-value", message, ["scenarios"]);
  }
  checkTools(source, tools);
  const scenarios = resolveScenarios(source, written).map((scenario, index): Scenario => {
    const { name, input = {}, models = {}, budget = {}, replies = {}, expect = {} } = scenario;
    return {
      name: String(name),
      place: source.locate(["scenarios", index]),
      input,
      models,
      budget: mapValues({ ...budget }, (limit) => limit ?? Infinity),
      replies,
      inherited: scenario.inherited,
      tools,
      expect,
      requests: scenario.requests,
    };
  });
  return {
    file: source.file,
    workflowFile: pathFrom(source.file, workflow),
    tools,
    rules,
    scenarios,
  };
}

export function readSuite(file: string): Suite {
  return suiteOf(sourceOrThrow(readSource(file, LIMITS.scenarioBytes)));
}
