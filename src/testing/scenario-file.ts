// Reads a scenario file, and works out the scenarios that extend others.
import { dirname, isAbsolute, join } from "node:path";
import jsonPatch, { type Operation } from "fast-json-patch";
import { diagnose, type Place, WorkflowError } from "../language/diagnostic.js";
import { messageOf } from "../language/errors.js";
import type {
  Expectation,
  ScenarioFile,
  ScriptedReply,
  WrittenScenario,
} from "../language/generated/scenarios.js";
import { validate } from "../language/generated/scenarios-validator.cjs";
import { copy, type JsonObject, type Path } from "../language/json.js";
import { readSource, sourceOrThrow } from "../language/source.js";
import { structured } from "../language/structure.js";
import { explainViolations, violationsOf } from "../language/violations.js";
import { didYouMean, quote } from "../language/wording.js";

export type Replies = Record<string, ScriptedReply | ScriptedReply[]>;

export interface Scenario {
  name: string;
  place: Place;
  input: JsonObject;
  replies: Replies;
  /** The replies of the scenario that it extends, which it need not use. */
  inherited: Replies;
  tools: NonNullable<ScenarioFile["tools"]>;
  expect: Expectation;
}

export interface Suite {
  file: string;
  workflowFile: string;
  scenarios: Scenario[];
}

export function readSuite(file: string): Suite {
  const source = sourceOrThrow(readSource(file));
  const { workflow, scenarios: written, tools = {} } = structured<ScenarioFile>(source, validate);
  const names = written.map(({ name }) => name);
  const built = new Map<number, Scenario>();

  function refuse(code: string, message: string, at: Path): never {
    throw new WorkflowError([
      diagnose("error", code, message, source.locate(["scenarios", ...at])),
    ]);
  }

  function parentOf(index: number, name: string, descendants: number[]): Scenario {
    const parent = names.indexOf(name);
    if (parent < 0)
      refuse("unknown-scenario", `No scenario is named ${quote(name)}.${didYouMean(name, names)}`, [
        index,
        "extends",
      ]);
    if (descendants.includes(parent))
      refuse("invalid-value", `${quote(name)} would extend itself.`, [index, "extends"]);
    return build(parent, descendants);
  }

  function patched(
    index: number,
    scenario: WrittenScenario,
    patch: NonNullable<WrittenScenario["patch"]>,
  ): WrittenScenario {
    let result = copy(scenario);
    for (const [step, operation] of patch.entries()) {
      try {
        result = jsonPatch.applyOperation(result, copy(operation) as Operation, true).newDocument;
      } catch (error) {
        const cause = messageOf(error).split("\n")[0];
        refuse("invalid-patch", `Cannot ${operation.op} ${quote(operation.path)}: ${cause}.`, [
          index,
          "patch",
          step,
        ]);
      }
    }
    const violations = violationsOf(validate, { workflow, scenarios: [result] });
    if (violations.length === 0) return result;
    const problems = explainViolations(
      violations.map((found) => ({ ...found, path: found.path.slice(2) })),
      "It",
    );
    return refuse("invalid-patch", `The patched scenario is not valid: ${problems}`, [
      index,
      "patch",
    ]);
  }

  function build(index: number, descendants: number[]): Scenario {
    const known = built.get(index);
    if (known) return known;
    const own = written[index] as WrittenScenario;
    const { name } = own;
    if (names.indexOf(name) !== index)
      refuse("duplicate-name", `Two scenarios are named ${quote(name)}.`, [index, "name"]);
    const parent =
      own.extends === undefined ? undefined : parentOf(index, own.extends, [...descendants, index]);
    const merged = {
      name,
      input: own.input ?? parent?.input ?? {},
      replies: { ...parent?.replies, ...own.replies },
      expect: own.expect ?? parent?.expect ?? {},
    };
    const {
      input = {},
      replies = {},
      expect = {},
    } = own.patch ? patched(index, merged, own.patch) : merged;
    const place = source.locate(["scenarios", index]);
    const scenario = {
      name,
      place,
      input,
      replies,
      inherited: parent?.replies ?? {},
      tools,
      expect,
    };
    built.set(index, scenario);
    return scenario;
  }

  const path = workflow.replaceAll("\\", "/");
  return {
    file,
    workflowFile: isAbsolute(path) ? path : join(dirname(file), path),
    scenarios: written.map((_, index) => build(index, [])),
  };
}
