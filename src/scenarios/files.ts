// The paths in a scenario, as the references that a real run would have. No model or tool is called,
// so nothing reads the bytes, and a recording needs only the references.
import { basename, dirname } from "node:path";
import { formatPosition } from "../base/diagnostic.js";
import { readBytes } from "../base/files.js";
import { type Json, type JsonSchema, mapValues } from "../base/json.js";
import type { ScriptedReply } from "../generated/scenarios.js";
import type { Definition } from "../language/definition.js";
import { allNodes, type Visit } from "../language/nodes.js";
import { referenceOf, withLocalFiles, withMarkedFiles } from "../load/local-files.js";
import { lastStep } from "../protocol/addresses.js";
import { type SchemaReference, selfContained } from "../schema/references.js";
import type { Replies, Scenario } from "./scenario-file.js";

function schemaIn({ schemas }: Definition, reference?: SchemaReference): JsonSchema | undefined {
  const mayHoldFiles = reference !== undefined && schemas.File !== undefined;
  return mayHoldFiles ? selfContained(reference, schemas) : undefined;
}

/** Whether a key of `replies` is the node's name, one of its addresses, or its tool. */
function isKeyOf({ node, name }: Visit, key: string): boolean {
  if (key === name || (node.node === "tool" && key === `tool:${node.tool}`)) return true;
  const step = lastStep(key);
  return step.kind === "name" && step.owner !== "" && step.name === node.label;
}

/** Throws a `DocketError` if a file cannot be read. */
export function withScenarioFiles(scenario: Scenario, definition: Definition): Scenario {
  const origin = { folder: dirname(scenario.place.file), place: formatPosition(scenario.place) };
  const read = (path: string): Json => referenceOf(readBytes(path), basename(path));
  const resolve = <Value>(value: Value, schema?: JsonSchema): Value =>
    withLocalFiles(withMarkedFiles(value as Json, origin, read), schema, origin, read) as Value;
  const visits = allNodes(definition).filter((visit) => visit.definition.schemas.File);

  function resolveReplies(replies: Replies): Replies {
    return mapValues(replies, (given, key) => {
      const visit = visits.find((one) => "out" in one.node && isKeyOf(one, key));
      const out = visit && schemaIn(visit.definition, (visit.node as { out: SchemaReference }).out);
      const resolveOne = (reply: ScriptedReply): ScriptedReply =>
        reply.value === undefined ? reply : { ...reply, value: resolve(reply.value, out) };
      return Array.isArray(given) ? given.map(resolveOne) : resolveOne(given);
    });
  }

  const { output, state } = scenario.expect;
  const input = schemaIn(definition, definition.input);
  return {
    ...scenario,
    input: resolve(scenario.input, input),
    replies: resolveReplies(scenario.replies),
    inherited: resolveReplies(scenario.inherited),
    expect: {
      ...scenario.expect,
      output: resolve(output, schemaIn(definition, definition.output)),
      state: resolve(state, input),
    },
  };
}
