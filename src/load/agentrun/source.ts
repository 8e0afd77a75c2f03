// The way in for AgentRun v2 documents.
import { createRequire } from "node:module";
import { type Diagnostic, diagnose, hasErrors } from "../../base/diagnostic.js";
import { isObject, type Json } from "../../base/json.js";
import type { AgentRunDocument } from "../../generated/agentrun.js";
import type * as Validator from "../../generated/agentrun-validator.cjs";
import type { ParsedSource, Source } from "../source.js";
import { checkStructure } from "../structure.js";
import { convertDocument } from "./document.js";
import type { Notes } from "./draft.js";
import { locateThrough } from "./origins.js";

const words = (text: string) => text.split(" ");

const NODE_KINDS = words(
  "chain code agent decide extract report artifact judge route pick sift parallel map loop escalate call workflow",
);
const PREDICATES = words(
  "field_equals in field_true gte lt count_gte empty no_new_items field_type not ask quote_missing",
);

export function isAgentRun(document: Json): boolean {
  return isObject(document) && "v" in document && !("version" in document);
}

/** Docket's checker takes a schema's properties as closed and an enum as fully used. v2 does neither. */
export const STRICTER_THAN_V2 = ["unknown-property", "missing-branch"];

/** Turns the checker's errors about what v2 would try to run into warnings. */
export function relaxForAgentRun(diagnostics: Diagnostic[]): void {
  for (const diagnostic of diagnostics) {
    if (STRICTER_THAN_V2.includes(diagnostic.code)) diagnostic.severity = "warning";
  }
}

function structureProblems(source: Source): Diagnostic[] {
  // Loaded here because every command passes through this file, and few of them need it.
  const { validate }: typeof Validator = createRequire(import.meta.url)(
    "../../generated/agentrun-validator.cjs",
  );
  // The schema has two lists of kinds, and a misspelt one needs the hint from its own list.
  const ofPredicate = ({ message }: Diagnostic) => message.startsWith('"predicate"');
  const problems = checkStructure(source, validate, { kinds: NODE_KINDS });
  if (!problems.some(ofPredicate)) return problems;
  return [
    ...problems.filter((problem) => !ofPredicate(problem)),
    ...checkStructure(source, validate, { kinds: PREDICATES }).filter(ofPredicate),
  ];
}

/** A v2 document as a Docket document whose places are the original's. Others pass unchanged. */
export function convertSource(source: Source): ParsedSource {
  if (!isAgentRun(source.value)) return { source, diagnostics: [] };
  const diagnostics = structureProblems(source);
  if (diagnostics.length > 0) return { diagnostics };
  const notes: Notes = {
    origins: new Map(),
    report(severity, code, message, at, within) {
      diagnostics.push(diagnose(severity, code, message, source.locate(at, within)));
    },
  };
  const document = source.value as unknown as AgentRunDocument;
  const value = convertDocument(document, [], notes) as unknown as Json;
  if (hasErrors(diagnostics)) return { diagnostics };
  const locate = locateThrough(source, value, notes.origins);
  return { source: { file: source.file, value, locate }, diagnostics };
}
