// A folder as a data set: one row for each of its files.
import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf } from "../../base/errors.js";
import { listOf, quote } from "../../base/wording.js";
import { keysOf, mayBe, type Shape, shapeAt } from "../../check/shape.js";
import { readData } from "../../load/source.js";
import { type Row, refuseRows } from "../../rows/row.js";

/** What systems and office programs leave in a folder. */
const HIDDEN = /^(\.|~\$|thumbs\.db$|desktop\.ini$)/i;
const DATA = /\.(json|ya?ml)$/i;

interface FolderOptions {
  fileKey?: string;
  except?: string;
  /** Keys that have a value already. */
  taken: string[];
}

function namesIn(folder: string, except: string | undefined): string[] {
  const isRow = (name: string): boolean => {
    const path = join(folder, name);
    if (HIDDEN.test(name) || (except !== undefined && resolve(path) === resolve(except)))
      return false;
    return !statSync(path, { throwIfNoEntry: false })?.isDirectory();
  };
  try {
    return readdirSync(folder)
      .filter(isRow)
      .sort(new Intl.Collator("en", { numeric: true }).compare);
  } catch (error) {
    return refuseRows(`Cannot read ${folder}: ${messageOf(error)}.`);
  }
}

/** The input's one key for a file, or its one required one. */
function fileKeyOf(shape: Shape, taken: string[]): string | undefined {
  const keys = keysOf(shape).filter(
    (key) => !taken.includes(key) && keysOf(shapeAt(shape, [key])).includes("$file"),
  );
  const required = keys.filter((key) => !mayBe(shapeAt(shape, [key]), "missing"));
  const candidates = required.length > 0 ? required : keys;
  if (candidates.length < 2) return candidates[0];
  return refuseRows(
    `The input takes a file at ${listOf(candidates.map(quote), "and")}. Say which gets the folder's files with --as, and give the others with --set.`,
  );
}

/** If the input takes no file, each file is a whole input, in JSON or YAML. */
export function folderRows(folder: string, shape: Shape, options: FolderOptions): Row[] {
  const key = options.fileKey ?? fileKeyOf(shape, options.taken);
  return namesIn(folder, options.except).map((name) => {
    if (key !== undefined) return { place: name, fields: { [key]: { $file: name } } };
    if (DATA.test(name)) return { place: name, fields: readData(join(folder, name)) };
    return refuseRows(
      `${folder}, ${name}: The workflow's input has no key of the schema File, and this is no input in JSON or YAML. Name the key that takes each file with --as.`,
    );
  });
}
