// A tool's parameters as providers take them. The engine checks the arguments against the original.
import {
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  type JsonSchema,
  listed,
  sameJson,
  setOwn,
} from "../../base/json.js";
import { inlined } from "./wire-schema.js";

const branchesOf = (list: Json | undefined): JsonObject[] =>
  listed(list).filter(isObject).map(flattened);
const requiredBy = ({ required }: JsonObject): Json[] => listed(required);

/** Every property of any of the schemas. One that they describe differently may be as any has it. */
function propertiesOf(schemas: JsonObject[]): JsonObject {
  const all = schemas.map(({ properties }) => properties).filter(isObject);
  const merged: JsonObject = {};
  for (const name of new Set(all.flatMap(Object.keys))) {
    const given = all.flatMap((properties) => getOwn(properties, name) ?? []);
    const forms = given.filter((form, at) => given.findIndex((it) => sameJson(it, form)) === at);
    setOwn(merged, name, forms.length === 1 ? (forms[0] as Json) : { anyOf: forms });
  }
  return merged;
}

/** One object that admits whatever the schema's `allOf`, `anyOf` and `oneOf` do. */
function flattened(schema: JsonObject): JsonObject {
  const { allOf, anyOf, oneOf, ...root } = schema;
  if (!allOf && !anyOf && !oneOf) return schema;
  const parts = [root, ...branchesOf(allOf)];
  const unions = [branchesOf(anyOf), branchesOf(oneOf)];
  const requiredByAll = (branches: JsonObject[]): Json[] =>
    requiredBy(branches[0] ?? {}).filter((name) =>
      branches.every((it) => requiredBy(it).includes(name)),
    );
  const required = [...new Set([...parts.flatMap(requiredBy), ...unions.flatMap(requiredByAll)])];
  return {
    ...root,
    properties: propertiesOf([...parts, ...unions.flat()]),
    ...(required.length > 0 && { required }),
  };
}

/** Anthropic and OpenAI refuse a union at the root, so the model is told of it in words. */
export function toolSchema(parameters: JsonSchema): JsonObject {
  const schema = inlined(parameters);
  const { anyOf, oneOf, description = "" } = schema;
  const rule =
    (anyOf || oneOf) && `The arguments must also fit: ${JSON.stringify({ anyOf, oneOf })}`;
  return {
    type: "object",
    properties: {},
    ...flattened(schema),
    ...(rule && { description: `${description} ${rule}`.trim() }),
  };
}
