// A written document to a definition: reads the files that it names, inlines its children, and
// remembers where every part came from.

import { resolve } from "node:path";
import {
  type Diagnostic,
  diagnose,
  hasErrors,
  type Place,
  type Position,
} from "../base/diagnostic.js";
import type { JsonSchema } from "../base/json.js";
import { isObject, mapValues, type Path } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { quote } from "../base/wording.js";
import type * as Written from "../generated/workflow.js";
import { validate } from "../generated/workflow-validator.cjs";
import type { Branch, Check, Definition, Node } from "../language/definition.js";
import { NODE_KINDS } from "../language/kinds.js";
import type { Located } from "../language/workflow.js";
import { withFileSchema } from "../schema/file.js";
import { readAgents } from "./agents/files.js";
import { namedFiles } from "./named-files.js";
import { createPlaces, joinTexts, type TextSource, textSource } from "./places.js";
import { repair, type WrittenInvalidNode } from "./repair.js";
import { importSchemas } from "./shared-schemas.js";
import { type ParsedSource, parseSource, type Source } from "./source.js";
import { checkStructure } from "./structure.js";

interface ResolveOptions {
  /** Reads a file that the document names, or throws a `DocketError`. Without it, none may be named. */
  readFile?(file: string): string;
  /** Turns a document in another format into ours. It sees the root and every child file. */
  convert?(source: Source): ParsedSource;
}

const MOST_CHILD_LEVELS = 32;

const positionOf = ({ file, line, column }: Place): Position => ({ file, line, column });

/**
 * With errors, `located` is good only for finding more of them. It is absent when a part that others
 * depend on is missing, as most of what could be said would then be an echo of that.
 */
export function resolveDocument(
  root: Source,
  options: ResolveOptions,
): { located?: Located; diagnostics: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];
  const places = createPlaces();
  const files = namedFiles(options.readFile, diagnostics);
  /** By file, so that one which is named many times is parsed once. */
  const children = new Map<string, Source | undefined>();
  let nodeCount = 0;
  let depth = 0;
  let isWhole = true;

  function accept(parsed: ParsedSource): Source | undefined {
    for (const diagnostic of parsed.diagnostics) diagnostics.push(diagnostic);
    return parsed.source;
  }

  function readSchemas(name: string, place: Place): Source | undefined {
    const read = files.read(name, place);
    const source = read && accept(parseSource(read.text, read.file));
    if (!source) isWhole = false;
    return source;
  }

  /** In our format and with a valid structure, if it can be made so. */
  function toUsable(written: Source | undefined): Source | undefined {
    const source = written && options.convert ? accept(options.convert(written)) : written;
    if (!source) return undefined;
    const problems = checkStructure(source, validate, { kinds: NODE_KINDS });
    accept({ diagnostics: problems });
    return problems.length > 0 ? repair(source) : source;
  }

  /** `parents` are the files that are being loaded, outermost first. */
  function resolveFile(usable: Source | undefined, parents: string[]): Definition | undefined {
    if (!usable) return undefined;
    const document = usable.value as unknown as Written.WorkflowDocument;
    return resolverFor(usable, [...parents, resolve(usable.file)])(document, []);
  }

  function resolverFor(source: Source, parents: string[]) {
    function report(code: string, message: string, at: Path): undefined {
      diagnostics.push(diagnose("error", code, message, source.locate(at)));
    }

    const readBeside = (name: string, at: Path) => files.read(name, source.locate(at));

    function textAt(written: Written.Text, at: Path): TextSource | undefined {
      if (typeof written === "string")
        return { file: source.file, value: written, locate: (_, part) => source.locate(at, part) };
      const read = readBeside(written.file, [...at, "file"]);
      return read && textSource(read.text, read.file);
    }

    /** Replaces `{ file }` or a list in a node's field with the text. Says whether it could be read. */
    function inlineText(node: Node, field: "code" | "instructions" | "source", at: Path): boolean {
      const fields = node as unknown as Record<string, Written.Instructions | undefined>;
      const written = fields[field];
      if (typeof written !== "object") return true;
      const parts = Array.isArray(written)
        ? written.map((part, index) => textAt(part, [...at, field, index]))
        : [textAt(written, [...at, field])];
      const text = joinTexts(parts.map((part) => part ?? textSource("", source.file)));
      fields[field] = text.value;
      places.redirect(node, [field], text);
      return !parts.includes(undefined);
    }

    function child(written: Written.WorkflowNode["workflow"], at: Path): Definition | undefined {
      if (typeof written !== "string") return document(written, at);
      if (nodeCount > LIMITS.nodes) return undefined;
      if (parents.length > MOST_CHILD_LEVELS) {
        return report("too-large", `Children may nest ${MOST_CHILD_LEVELS} files deep.`, at);
      }
      const read = readBeside(written, at);
      if (read && parents.includes(resolve(read.file))) {
        return report(
          "recursive-workflow",
          `${quote(written)} would run itself. Use a loop with a bound.`,
          at,
        );
      }
      if (!read) return undefined;
      if (!children.has(read.file))
        children.set(read.file, toUsable(accept(parseSource(read.text, read.file))));
      return resolveFile(children.get(read.file), parents);
    }

    function part<T extends Check | Branch>(fields: object, at: Path): T {
      const made = {
        ...fields,
        position: positionOf(source.locate(at, { key: !("node" in fields) })),
      } as T;
      places.add(made, source, at);
      return made;
    }

    function block(written: Written.Block, at: Path): Node[] {
      if (depth === LIMITS.nesting) {
        isWhole = false;
        report("too-large", `Nodes may nest ${LIMITS.nesting} deep, children included.`, at);
        return [];
      }
      depth++;
      const nodes = Array.isArray(written)
        ? written.map((item, index) => node(item, [...at, index]))
        : [node(written, at)];
      depth--;
      return nodes;
    }

    function checks(written: Written.Check[], at: Path): Check[] {
      return written.map((check, index) =>
        "node" in check
          ? node(check, [...at, index])
          : part({ ...check, assert: String(check.assert) }, [...at, index]),
      );
    }

    /** The fields whose loaded form differs from the written one. */
    function changedFields(written: Written.Node, at: Path): object {
      switch (written.node) {
        case "agent":
          return written.verify
            ? {
                verify: {
                  ...written.verify,
                  checks: checks(written.verify.checks, [...at, "verify", "checks"]),
                },
              }
            : {};
        case "router": {
          const { branches, unsure, otherwise } = written;
          return {
            branches: mapValues(branches, (branch, name) =>
              part({ ...branch, body: block(branch.body, [...at, "branches", name, "body"]) }, [
                ...at,
                "branches",
                name,
              ]),
            ),
            ...(unsure && { unsure: { ...unsure, branch: String(unsure.branch) } }),
            ...(otherwise !== undefined && { otherwise: String(otherwise) }),
          };
        }
        case "parallel":
          return {
            branches: written.branches.map((branch, index) =>
              block(branch, [...at, "branches", index]),
            ),
          };
        case "verify":
          return {
            body: block(written.body, [...at, "body"]),
            checks: checks(written.checks, [...at, "checks"]),
          };
        case "loop":
          return { body: block(written.body, [...at, "body"]), until: String(written.until) };
        case "map":
        case "group":
          return { body: block(written.body, [...at, "body"]) };
        case "workflow": {
          const workflow = child(written.workflow, [...at, "workflow"]);
          // A child that cannot be loaded still writes its key, with a value of unknown type.
          return workflow ? { workflow } : { node: "invalid", as: written.as ?? written.label };
        }
        case "ask":
        case "code":
        case "end":
        case "escalate":
        case "judge":
        case "pick":
        case "script":
        case "sift":
        case "tool":
        case "wait":
          return {};
      }
    }

    function node(written: Written.Node | WrittenInvalidNode, at: Path): Node {
      if (++nodeCount === LIMITS.nodes + 1) {
        report("too-large", `A workflow and its children may hold ${LIMITS.nodes} nodes.`, at);
      }
      if (written.node === "invalid") return part<Node>(written, at);
      const { metadata: _, when, ...fields } = written;
      const made = part<Node>(
        {
          ...fields,
          ...(when !== undefined && { when: String(when) }),
          ...changedFields(written, at),
        },
        at,
      );
      inlineText(made, "instructions", at);
      if (!inlineText(made, "source", at)) return part<Node>({ ...made, node: "invalid" }, at);
      if (made.node === "code") {
        if (!inlineText(made, "code", at)) return part<Node>({ ...made, node: "invalid" }, at);
        made.codeLines = [...made.code.matchAll(/(?<=^|\n)[ \t]*/g)].map(({ index, 0: indent }) => {
          const first = places.locate(made, ["code"], { offset: index + indent.length });
          return { ...positionOf(first), column: Math.max(1, first.column - indent.length) };
        });
      }
      return made;
    }

    function document(written: Written.WorkflowDocument, at: Path): Definition {
      const { version: _version, metadata: _metadata, $schema: _schema, ...fields } = written;
      const definition: Definition = {
        ...fields,
        schemas: {},
        agents: {},
        steps: block(written.steps, [...at, "steps"]),
      };
      places.add(definition, source, at);
      definition.schemas = mapValues(written.schemas ?? {}, (schema, name) => {
        if (!isObject(schema) || typeof schema.file !== "string" || Object.keys(schema).length > 1)
          return schema;
        const schemaSource = readSchemas(
          schema.file,
          source.locate([...at, "schemas", name, "file"]),
        );
        if (schemaSource) places.redirect(definition, ["schemas", name], schemaSource);
        return (schemaSource ? schemaSource.value : true) as JsonSchema;
      });
      importSchemas(definition, {
        places,
        read: readSchemas,
        report: (it) => diagnostics.push(it),
      });
      definition.schemas = withFileSchema(definition.schemas, written);
      const named = [written.agents ?? []].flat().flatMap((name, index) => {
        const place = source.locate([...at, "agents", index]);
        const path = files.pathTo(name, place);
        return path === undefined ? [] : [{ path, place }];
      });
      const read = readAgents(named, options.readFile);
      accept(read);
      if (hasErrors(read.diagnostics) || named.length < [written.agents ?? []].flat().length)
        isWhole = false;
      definition.agents = read.agents;
      return definition;
    }

    return document;
  }

  const definition = resolveFile(toUsable(root), []);
  if (!definition || !isWhole || files.areTooLarge() || nodeCount > LIMITS.nodes)
    return { diagnostics };
  return { located: { definition, locate: places.locate, originOf: places.originOf }, diagnostics };
}
