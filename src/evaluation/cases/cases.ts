// Cases from a file or a program, all checked before any of them is paid for.
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { NotJson } from "../../base/json.js";
import { type Case, type CaseOptions, caseReader } from "../../check/cases/cases.js";
import type { Judge } from "../../check/cases/judge.js";
import type { Definition } from "../../language/definition.js";
import { readRows } from "../../load/rows.js";
import { listedRows } from "../../rows/json.js";
import { type Row, refuseRows } from "../../rows/row.js";
import { CaseFiles } from "./case-files.js";

/** A file's path, or the cases themselves. */
export type CaseSource = string | URL | readonly object[];

async function listed(cases: readonly object[], files: CaseFiles): Promise<Row[]> {
  try {
    return listedRows(await files.take(cases), "The cases");
  } catch (error) {
    if (error instanceof NotJson) refuseRows(`The cases are not JSON: ${error.message}.`);
    throw error;
  }
}

export async function readCases(
  root: Definition,
  judge: Judge,
  source: CaseSource,
  options: CaseOptions,
  files = new CaseFiles(),
): Promise<Case[]> {
  const { columns, read } = caseReader(root, judge, options);
  if (typeof source !== "string" && !(source instanceof URL)) {
    // Text in a program's cases is never a path.
    return read(await listed(source, files), "The list", (state) => state);
  }
  const file = source instanceof URL ? fileURLToPath(source) : source;
  return read(readRows(file, columns), file, (state) =>
    files.resolve(state, judge.definition, dirname(file)),
  );
}
