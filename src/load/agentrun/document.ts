// A v2 document, whose structure has been checked, to a Docket document.

import { getOwn, type Path } from "../../base/json.js";
import type { AgentRunDocument } from "../../generated/agentrun.js";
import type { WorkflowDocument } from "../../generated/workflow.js";
import { type Conversion, Draft, type Notes, withoutUndefined } from "./draft.js";
import { Names } from "./names.js";
import { convertNode } from "./nodes.js";
import { pathAt, WHOLE_STATE } from "./reads.js";
import { acceptsAnything, convertSchemas } from "./schemas.js";
import { cleanState, hideScratch } from "./scratch.js";

/** `dirty` is whether the last state may hold a scratch key. */
function result(end: Draft, dirty: boolean): string | undefined {
  const { document, schemas } = end.conversion;
  const { path, schemaId } = document.output;
  if (path) {
    // v2 leaves it to the schema to refuse a missing output.
    return pathAt(path, ["output", "path"], end, acceptsAnything(getOwn(schemas, schemaId)));
  }
  // A child's `$answers` reach its parent with the rest of its state. A run's output has none.
  const isChild = end.at.length > 0;
  if (dirty) return cleanState(end, isChild);
  return isChild ? WHOLE_STATE : undefined;
}

/** `at` is where the document is written in its file: nowhere, unless it is a child. */
export function convertDocument(
  document: AgentRunDocument,
  at: Path,
  notes: Notes,
): WorkflowDocument {
  const conversion: Conversion = {
    ...notes,
    document,
    schemas: convertSchemas(document),
    names: new Names(document, at),
    block: (node, path) => convertNode(node, path, conversion),
    child: (child, path) => convertDocument(child, path, notes),
  };
  const steps = conversion.block(document.root, [...at, "root"]);
  const end = new Draft(conversion, "output", at);
  const output = result(end, hideScratch(steps, false, conversion));
  const converted = withoutUndefined<WorkflowDocument>({
    version: 1,
    name: document.name,
    description: document.description,
    metadata: document.metadata,
    schemas: conversion.schemas,
    input: document.input?.schemaId,
    steps: [...steps, ...end.nodes],
    result: output,
    output: document.output.schemaId,
  });
  notes.origins.set(converted, at);
  return converted;
}
