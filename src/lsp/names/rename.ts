// Renames a label, a key or a schema everywhere, or refuses and says where it could not be sure.
import { basename, relative } from "node:path";
import type { Position, Range, WorkspaceEdit } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { formatPosition, type Span } from "../../base/diagnostic.js";
import { DocketError } from "../../base/errors.js";
import { quote } from "../../base/wording.js";
import { startOf } from "../../load/source.js";
import { fileOf, type Project } from "../project.js";
import { formatOf } from "../text/format.js";
import { parseTree, repeatedValues } from "../text/tree.js";
import { type EditedFile, editsOf } from "./edits.js";
import { changedReference } from "./file-references.js";
import { type Name, type Occurrence, sameName } from "./occurrence.js";
import {
  type FileIndex,
  filesAround,
  fileWith,
  indexFile,
  merge,
  occurrencesAt,
  withLinkedNames,
} from "./search.js";

/** Narrower than the language allows: these need no quotes in YAML, a template or an address. */
const NEW_NAME = /^(?!(true|false|null)$)[\p{L}_][\p{L}\p{M}\p{N}_-]*$/iu;

function refuse(name: string, place: Span, reason: string): never {
  const where = formatPosition({ ...place, file: relative(".", place.file) });
  throw new DocketError("cannot_rename", `Cannot rename ${quote(name)}. ${where}: ${reason}`);
}

export function prepareRename(project: Project, uri: string, position: Position): Range | null {
  const file = fileOf(uri);
  const [found] = occurrencesAt(project, indexFile(project, file), file, position);
  return found ? project.locationOf(found.place).range : null;
}

function refuseErrors(name: string, indexes: FileIndex[], lead: string): void {
  const error = indexes
    .flatMap(({ diagnostics }) => diagnostics)
    .find(({ severity }) => severity === "error");
  if (error) refuse(name, error, `${lead} ${error.message}`);
}

/** A local key such as `item` also reserves `item_index`. */
function clashes(old: Name, text: string, other: Name): boolean {
  if (other.kind !== old.kind || other.workflow !== old.workflow) return false;
  const isIndex =
    (other.localTo !== undefined && `${other.text}_index` === text) ||
    (old.localTo !== undefined && other.text === `${text}_index`);
  return other.text === text || isIndex;
}

/** A file of code or a schema must not change under another workflow that reads it. */
function checkUnshared(project: Project, file: string, names: Name[]): void {
  const [{ text, workflow }] = names as [Name];
  for (const user of filesAround(project, file)) {
    const others = indexFile(project, user).occurrences.filter(
      ({ name, place }) =>
        place.file === file && name.text === text && !names.some((own) => sameName(own, name)),
    );
    if (others[0]) refuse(text, others[0].place, `${basename(user)} uses this file too.`);
  }
  if (file === fileWith({ kind: "key", text, workflow }))
    refuse(text, startOf(file), "This is not a Docket workflow. Convert it with docket import.");
}

/** The occurrences in one file. Refuses one that is escaped, or that an alias repeats with another meaning. */
function locate(
  project: Project,
  file: string,
  found: Occurrence[],
  indexes: FileIndex[],
): EditedFile {
  const document = project.document(file);
  const text = document.getText();
  const tree = /\.(ya?ml|json)$/i.test(file) || formatOf(file, text) ? parseTree(text) : undefined;
  const repeated = tree ? [...repeatedValues(tree)] : [];
  const keyOf = ({ place, name, spelling }: Occurrence) => JSON.stringify([place, name, spelling]);
  const written = [...new Map(found.map((one) => [keyOf(one), one])).values()].map((occurrence) => {
    const { name, place } = occurrence;
    const { range } = project.locationOf(place);
    const start = document.offsetAt(range.start);
    if (document.getText(range) !== name.text)
      refuse(
        name.text,
        place,
        "The name is not written plainly here, but through an alias or an escape.",
      );
    const aliases = repeated.filter(
      ([{ range: extent }]) => extent && extent[0] <= start && start < extent[1],
    );
    if (aliases.length > 0) {
      const copies = aliases.reduce((product, [, count]) => product * (count + 1), 1);
      const isAllRenamed = indexes.some(
        ({ occurrences }) =>
          occurrences.filter((other) => keyOf(other) === keyOf(occurrence)).length === copies,
      );
      if (!isAllRenamed)
        refuse(name.text, place, "An alias repeats this text where it may mean something else.");
    }
    return { occurrence, start };
  });
  return { document, tree, written: written.sort((a, b) => a.start - b.start) };
}

export function rename(
  project: Project,
  uri: string,
  position: Position,
  newName: string,
): WorkspaceEdit | null {
  const own = indexFile(project, fileOf(uri));
  const [found] = occurrencesAt(project, own, fileOf(uri), position);
  if (!found) {
    refuseErrors("this", [own], "Fix this error first.");
    return null;
  }
  const { text } = found.name;
  if (newName === text) return { changes: {} };
  if (!NEW_NAME.test(newName)) {
    refuse(
      text,
      found.place,
      `${quote(newName)} must start with a letter, hold only letters, digits, "_" and "-", and not be true, false or null.`,
    );
  }
  const home = fileWith(found.name);
  const files = [...new Set([own.file, ...filesAround(project, home)])];
  const hasName = ({ occurrences }: FileIndex) =>
    occurrences.some(({ name }) => name.workflow === found.name.workflow);
  // A file with errors may use the workflow although its index does not show it.
  const indexes = files
    .map((file) => indexFile(project, file))
    .filter((one) => hasName(one) || one.occurrences.length === 0);
  refuseErrors(text, indexes, "Fix this error first.");
  const index = merge(indexes);
  const names = withLinkedNames(index, found.name);
  const isRenamed = ({ name }: Occurrence) => names.some((other) => sameName(name, other));
  const occurrences = index.occurrences.filter(isRenamed);
  if (found.name.kind !== "key" && !occurrences.some(({ declares }) => declares)) {
    refuse(text, found.place, "The workflow does not define this name.");
  }

  const taken = index.occurrences.find((other) =>
    names.some((name) => clashes(name, newName, other.name)),
  );
  if (taken) refuse(text, taken.place, `${quote(newName)} is already used here.`);
  const obstacle = index.obstacles.find(({ blocks }) => names.some(blocks));
  if (obstacle) {
    const isKeyAlone =
      names.some(({ kind }) => kind === "label") &&
      !names.some((name) => name.kind === "label" && obstacle.blocks(name));
    const advice = isKeyAlone
      ? ` To rename only the label, first give its node "as: ${text}".`
      : "";
    refuse(text, obstacle.place, obstacle.reason + advice);
  }

  const changes: NonNullable<WorkspaceEdit["changes"]> = {};
  const changed = [...new Set(occurrences.map(({ place }) => place.file))].map((file) => {
    if (!formatOf(file, project.text(file) ?? "")) checkUnshared(project, file, names);
    const edited = locate(
      project,
      file,
      occurrences.filter(({ place }) => place.file === file),
      indexes,
    );
    const { document } = edited;
    const edits = editsOf(edited, newName);
    changes[document.uri] = edits;
    const newText = TextDocument.applyEdits(document, edits);
    const reference = changedReference(project, file, newText);
    if (reference) refuse(text, reference, "This refers to a schema that the rename would change.");
    return TextDocument.create(document.uri, "", 0, newText);
  });

  // As a last check, the edited files must still load, and no longer use the old name.
  const renamed = project.with(changed);
  const after = indexes.map(({ file }) => indexFile(renamed, file));
  refuseErrors(text, after, "The new name would be an error here.");
  const left = merge(after).occurrences.find(isRenamed);
  if (left) refuse(text, left.place, "This use could not be rewritten.");
  return { changes };
}
