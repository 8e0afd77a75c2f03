// The keys that a code node with no `as` writes: those of an object that it returns, or else its label.
import type { AnyNode } from "acorn";
import { readCode } from "../../check/code/declarations.js";
import { collectReads } from "../../check/code/reads.js";
import { returnedShape } from "../../check/code/shape.js";
import { at } from "../../check/reporter.js";
import { createSchemaShapes } from "../../check/schema-shape.js";
import { isAbsent, isKnown, keysOf } from "../../check/shape.js";
import { typeOfPath } from "../../check/state-at.js";
import {
  fixedName,
  returnedExpressions,
  tryParseCode,
  withoutParentheses,
} from "../../language/code.js";
import type { CodeNode } from "../../language/definition.js";
import { type NameIndex, sameName } from "./occurrence.js";
import { scriptStep } from "./path-reads.js";
import { placeOfText } from "./places.js";
import { indexStateSchema } from "./schemas.js";
import type { KeyScope } from "./scopes.js";

/** `a && b` is an object only if `b` is. */
function ifTruthy(written: AnyNode): AnyNode {
  const node = withoutParentheses(written);
  return node.type === "LogicalExpression" && node.operator === "&&" ? ifTruthy(node.right) : node;
}

/** Says whether the node may write the key that its label names. */
export function indexMergedKeys(index: NameIndex, scope: KeyScope, node: CodeNode): boolean {
  const { analysed, definition } = scope;
  const root = tryParseCode(node.code);
  if (!root) return true;
  const returned = returnedExpressions(root) ?? [];
  const code = readCode(root);
  const literal = returnedShape(code, { shapes: new Map(), whole: new Set() }, true);
  const promised =
    node.out === undefined ? literal : createSchemaShapes(definition.schemas)(node.out);
  const shape = isKnown(literal) ? literal : promised;
  const parts = returned.flatMap((value) =>
    value.type === "ObjectExpression" ? value.properties : [],
  );
  for (const part of parts) {
    const key = part.type === "Property" ? fixedName(part.key, part.computed) : undefined;
    if (part.type !== "Property" || key === undefined) continue;
    const { offset, spelling } = scriptStep(
      node.code,
      key,
      part.key.start,
      part.shorthand ? "shorthand" : "property",
    );
    const place = placeOfText(analysed, at(node, "code"), offset, key);
    index.occurrences.push({ name: scope.key(key), place, declares: true, node, spelling });
  }
  if (node.out !== undefined)
    indexStateSchema(index, scope, node.out, at(node, "out"), parts.length === 0);

  /** Whether the code may return this key. It walks the workflow to find the types that the code reads. */
  function mayMerge(key: string): boolean {
    const state = analysed.stateAt(node);
    const shapes = collectReads(code).reads.flatMap(({ steps, expression }) =>
      expression
        ? [
            [
              expression,
              typeOfPath(
                state,
                steps.map(({ name }) => name),
              ),
            ] as const,
          ]
        : [],
    );
    const typed = isKnown(shape)
      ? shape
      : returnedShape(
          code,
          { shapes: new Map(shapes), whole: new Set() },
          true,
          returned.map(ifTruthy),
        );
    return !isKnown(typed) || keysOf(typed).includes(key);
  }

  const isSpelledOut =
    returned.length > 0 &&
    returned.every(({ type }) => type === "ObjectExpression") &&
    isKnown(literal) &&
    parts.every(({ type }) => type === "Property");
  index.obstacles.push({
    place: analysed.locate(node, ["code"]),
    reason: isKnown(shape)
      ? "This code returns the key in an object that is not written out in one piece."
      : 'This code may return an object with any key, which would be merged into the state. Give it "as".',
    blocks: (name) => !isSpelledOut && sameName(name, scope.key(name.text)) && mayMerge(name.text),
  });
  const mayFail = node.failedAs !== undefined && !isSpelledOut;
  return mayFail || shape.some((form) => form.kind !== "object" && !isAbsent(form));
}
