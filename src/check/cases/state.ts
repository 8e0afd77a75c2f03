// The fields of a row to the state that a judge or an agent reads.

import { copy, type JsonObject } from "../../base/json.js";
import type { Definition } from "../../language/definition.js";
import type { Visit } from "../../language/nodes.js";
import { matchName } from "../../rows/spelling.js";
import { selfContained } from "../../schema/references.js";
import { compileValidator } from "../../schema/validation.js";
import { keysOf } from "../shape.js";
import { stateAt, typeOfPath } from "../state-at.js";
import { type Column, readField, setPath } from "./cells.js";
import { keysRead, type Reader, readsOf } from "./judge.js";

/** Fills in the defaults of the input's schema, as a run would have before it came to the node. */
function compileDefaults({ input, schemas }: Definition): (state: JsonObject) => JsonObject {
  const schema = selfContained(input ?? {}, schemas);
  if (!JSON.stringify(schema).includes('"default"')) return (state) => state;
  const fill = compileValidator(schema, { defaults: true });
  return (state) => {
    const filled = copy(state);
    fill(filled);
    return filled;
  };
}

/**
 * Gives a function from a row's fields, less its expected answers, to the state. `reviewed` has the
 * further keys that an agent's review reads.
 */
export function compileCaseState(
  root: Definition,
  { node, definition }: Visit & { node: Reader },
  reviewed: string[] = [],
): (fields: JsonObject, cells: boolean) => JsonObject {
  const reads = readsOf(node);
  const keys = keysRead(node)?.concat(reviewed);
  const withDefaults = compileDefaults(definition);
  const types = stateAt(root, node);
  const columns = new Map<string, Column>();
  const isRead = (key: string): boolean => keys?.includes(key) ?? !key.startsWith("$");

  /** `Ticket.Text` is the path `ticket.text`, if that is how the node or the schema spells it. */
  function columnOf(name: string): Column {
    const path: string[] = [];
    let related = reads;
    for (const [depth, written] of name.split(".").entries()) {
      const known = [
        ...related.flatMap((read) => read.path[depth] ?? []),
        ...(depth > 0 ? keysOf(typeOfPath(types, path)) : reviewed),
      ];
      const step = matchName(written, [...new Set(known)]) ?? written;
      path.push(step);
      related = related.filter((read) => (read.path[depth] ?? step) === step);
    }
    const shape = typeOfPath(types, path);
    const mayBeUnset = shape.some(({ kind }) => kind === "missing");
    const optional = related.every((read) =>
      read.path.length < path.length ? mayBeUnset : read.optional,
    );
    return { path, shape, optional };
  }

  return (fields, cells) => {
    const state: JsonObject = {};
    for (const [name, written] of Object.entries(fields)) {
      const column = columns.get(name) ?? columnOf(name);
      columns.set(name, column);
      const exact = column.path.join(".");
      if (!isRead(column.path[0] as string) || (name !== exact && Object.hasOwn(fields, exact)))
        continue;
      const value = readField(name, written, column, cells);
      if (value !== undefined) setPath(state, column.path, value);
    }
    return Object.fromEntries(Object.entries(withDefaults(state)).filter(([key]) => isRead(key)));
  };
}
