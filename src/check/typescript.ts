// A workflow's schemas as TypeScript. They are written as type aliases over `Json`, because neither
// an interface nor `unknown` can be passed where a host must return JSON.

import { getOwn, isObject, type Json, type JsonObject, listed } from "../base/json.js";
import type { Definition, Node } from "../language/definition.js";
import { allNodes } from "../language/nodes.js";
import { isFileSchema, mentionsFileSchema } from "../schema/file.js";
import type { SchemaReference } from "../schema/references.js";
import { checkDocument } from "./document.js";
import type { Observer } from "./flow/flow.js";
import { valuesShape } from "./flow/judged-shapes.js";
import { SILENT } from "./reporter.js";
import { followReference, type Subschema } from "./schema-shape.js";
import { type Shape, UNKNOWN } from "./shape.js";
import { ANY_OBJECT, block, grouped, propertyName, typeOfShape, unionOf } from "./shape-types.js";

const RESERVED = ["Json", "Input", "Output", "AgentResults", "ToolResults", "Tools", "Promise"];

function comment(schema: Json | undefined): string {
  const text = isObject(schema) ? schema.description : undefined;
  return typeof text === "string"
    ? `/** ${text.trim().replace(/\s+/g, " ").replaceAll("*/", "*\\/")} */\n`
    : "";
}

function createWriter() {
  const taken = new Set(RESERVED);
  const names = new Map<Json, string>();
  const declarations: string[] = [];

  function freshName(wanted: string): string {
    const words = wanted
      .split(/[^\p{ID_Continue}]+/u)
      .map((word) => word.charAt(0).toUpperCase() + word.slice(1));
    let base = words.join("").replace(/^(?!\p{ID_Start})/u, "Schema");
    if (RESERVED.includes(base)) base += "Schema";
    let name = base;
    for (let number = 2; taken.has(name); number++) name = base + number;
    taken.add(name);
    return name;
  }

  /** Whatever is referred to gets a name, which is also what lets a schema hold itself. */
  function named(wanted: string, target: Subschema, definition: Definition): string {
    if (!isObject(target.schema)) return typeOf(target, definition);
    const known = names.get(target.schema);
    if (known) return known;
    // "File" would hide the standard class, which a program needs beside it.
    const name = freshName(isFileSchema(target.schema) ? "FileReference" : wanted);
    names.set(target.schema, name);
    declarations.push(
      `${comment(target.schema)}export type ${name} = ${typeOf(target, definition)};`,
    );
    return name;
  }

  function objectType(schema: JsonObject, inner: (schema: Json | undefined) => string): string {
    const properties = isObject(schema.properties) ? schema.properties : {};
    const required = listed(schema.required).map(String);
    const keys = [...new Set([...Object.keys(properties), ...required])];
    const members = keys.map((key) => {
      const property = getOwn(properties, key);
      return `${comment(property)}${propertyName(key)}${required.includes(key) ? "" : "?"}: ${inner(property)};`;
    });
    const others = schema.patternProperties ? true : schema.additionalProperties;
    if (others === false || (others === undefined && schema.properties)) return block(members);
    if (members.length === 0) return `{ [key: string]: ${inner(others)} }`;
    return `${block(members)} & ${ANY_OBJECT}`;
  }

  function listType(schema: JsonObject, inner: (schema: Json | undefined) => string): string {
    const rest = `${grouped(inner(schema.items))}[]`;
    const first = listed(schema.prefixItems).map(
      (item, index) => `${grouped(inner(item))}${index < Number(schema.minItems ?? 0) ? "" : "?"}`,
    );
    return first.length === 0
      ? rest
      : `[${[...first, ...(schema.items === false ? [] : [`...${rest}`])].join(", ")}]`;
  }

  function typeOf({ schema, home }: Subschema, definition: Definition): string {
    if (!isObject(schema)) return schema === false ? "never" : "Json";
    const inner = (other: Json | undefined) => typeOf({ schema: other, home }, definition);
    const options = "const" in schema ? [schema.const] : schema.enum;
    if (Array.isArray(options)) return unionOf(options.map((option) => JSON.stringify(option)));
    const implied =
      schema.properties || schema.required ? ["object"] : schema.items ? ["array"] : [];
    const kinds = [schema.type ?? implied, schema.nullable === true ? ["null"] : []]
      .flat()
      .map((kind) => {
        if (kind === "object") return objectType(schema, inner);
        return kind === "array"
          ? listType(schema, inner)
          : kind === "integer"
            ? "number"
            : String(kind);
      });
    const parts = [kinds, listed(schema.anyOf).map(inner), listed(schema.oneOf).map(inner)]
      .filter((types) => types.length > 0)
      .map(unionOf)
      .concat(listed(schema.allOf).map(inner));
    if (typeof schema.$ref === "string") {
      const target = followReference(schema.$ref, home, definition.schemas);
      parts.push(named(schema.$ref.split("/").at(-1) as string, target, definition));
    }
    return parts.length > 1 ? parts.map(grouped).join(" & ") : (parts[0] ?? "Json");
  }

  function referTo(reference: SchemaReference, definition: Definition): string {
    const schema =
      typeof reference === "string" ? (getOwn(definition.schemas, reference) ?? true) : reference;
    const target = { schema, home: schema };
    return typeof reference === "string"
      ? named(reference, target, definition)
      : typeOf(target, definition);
  }

  return { referTo, declarations, freshName };
}

const toolsType = (names: string, result: string): string => `{
  [Name in ${names}]: {
    run(args: any, context: any): ${result} | Promise<${result}>;
  };
}`;

/** A host may have a `now` of its own, but needs none. */
const withBuiltIn = (result: string): string =>
  `${toolsType('Exclude<keyof ToolResults, "now">', result)} & Partial<${toolsType('"now"', result)}>`;

const givenType = (
  name: string,
): string => `/** As a program gives it, with a \`File\` object allowed wherever there is a file. */
export type ${name}<T> = Json extends T
  ? T
  : T extends { $file: string }
    ? T | Blob
    : T extends object
      ? { [Key in keyof T]: ${name}<T[Key]> }
      : T;`;

/** What the checker knows of each tool node's arguments, and of each judge's plain answers. */
function checkedShapes(root: Definition): Map<Node, Shape> {
  const shapes = new Map<Node, Shape>();
  const observer: Observer = {
    toolArguments: (node, args) => shapes.set(node, args),
    leave(node, flow) {
      if (node.node === "judge") shapes.set(node, valuesShape(flow.questionsOf(node.out)));
    },
  };
  checkDocument(root, SILENT, { observer });
  return shapes;
}

const table = (members: string[]): string =>
  members.length > 0 ? block(members) : "{ [key in never]: never }";

/** A module of types that imports nothing. */
export function toTypeScript(root: Definition): string {
  const { referTo, declarations, freshName } = createWriter();
  for (const name of Object.keys(root.schemas)) referTo(name, root);
  const input = root.input === undefined ? ANY_OBJECT : referTo(root.input, root);
  const output = root.output === undefined ? "Json" : referTo(root.output, root);
  const agents: string[] = [];
  const scripts: string[] = [];
  const tools = new Map<string, string[]>();
  for (const { node, name, definition } of allNodes(root)) {
    const typeOf = (out: SchemaReference | undefined, otherwise: string): string =>
      out === undefined ? otherwise : referTo(out, definition);
    if (node.node === "agent" || node.node === "script") {
      const members = node.node === "agent" ? agents : scripts;
      members.push(`${propertyName(name)}: ${typeOf(node.out, "string")};`);
    } else if (node.node === "tool") {
      tools.set(node.tool, [...(tools.get(node.tool) ?? []), typeOf(node.out, "Json")]);
    }
  }
  const results = [...tools].map(([name, types]) => `${propertyName(name)}: ${unionOf(types)};`);
  const given = mentionsFileSchema(root) ? freshName("WithFiles") : undefined;
  const asGiven = (type: string): string => (given ? `${given}<${type}>` : type);
  const result = asGiven("ToolResults[Name]");
  // These come last, so that they take no name from a schema above.
  const shapes = checkedShapes(root);
  const answers: string[] = [];
  const judges: string[] = [];
  const calls = new Map<string, string[]>();
  for (const { node, name, definition } of allNodes(root)) {
    const checked = (): string => typeOfShape(shapes.get(node) ?? UNKNOWN);
    if (node.node === "ask")
      answers.push(`${propertyName(name)}: ${referTo(node.out, definition)};`);
    else if (node.node === "judge") judges.push(`${propertyName(name)}: ${checked()};`);
    else if (node.node === "tool")
      calls.set(node.tool, [...(calls.get(node.tool) ?? []), checked()]);
  }
  const args = [...calls].map(([name, types]) => `${propertyName(name)}: ${unionOf(types)};`);
  const tableIfAny = (name: string, about: string, members: string[]): string[] =>
    members.length > 0
      ? [`/** ${about} */\nexport type ${freshName(name)} = ${block(members)};`]
      : [];
  return `${[
    "// Written by `docket types`. Change the workflow and run that again, instead of editing this.",
    `export type Json = null | boolean | number | string | Json[] | ${ANY_OBJECT};`,
    ...declarations,
    ...(given ? [givenType(given)] : []),
    `/** With \`load<Input, Output>(file)\`, what \`run\` takes. */\nexport type Input = ${asGiven(input)};`,
    `/** The \`output\` of a run that completes. */\nexport type Output = ${output};`,
    `/** The value that each agent node must be given, by label. */\nexport type AgentResults = ${table(agents)};`,
    ...tableIfAny("ScriptResults", "What each script node must print, by label.", scripts),
    ...tableIfAny("Answers", "The answer to each ask node, by label.", answers),
    ...tableIfAny("JudgeResults", "The plain answers to each judge node, by label.", judges),
    ...tableIfAny("ToolArguments", "What the tool nodes pass to each tool, by its name.", args),
    `/** What the tool nodes must get from each tool, by its name. */\nexport type ToolResults = ${table(results)};`,
    `/** The tools that a host must have for the tool nodes. */
export type Tools = ${tools.has("now") ? withBuiltIn(result) : toolsType("keyof ToolResults", result)};`,
  ].join("\n\n")}\n`;
}
