// Finds the name at a position, and its occurrences in every file of the project.
import { basename } from "node:path";
import type { Location, Position } from "vscode-languageserver";
import type { Diagnostic } from "../../base/diagnostic.js";
import { SCENARIO_FILE } from "../../scenarios/find.js";
import { contains, fileOf, type Project } from "../project.js";
import { formatOf } from "../text/format.js";
import { type Name, type NameIndex, type Occurrence, sameName } from "./occurrence.js";
import { indexScenarios } from "./scenarios.js";
import { indexWorkflow } from "./workflow.js";

export interface FileIndex extends NameIndex {
  file: string;
  /** The mistakes in the file, or in its workflow. With errors, the index may have gaps. */
  diagnostics: Diagnostic[];
}

export const merge = (indexes: NameIndex[]): NameIndex => ({
  occurrences: indexes.flatMap(({ occurrences }) => occurrences),
  obstacles: indexes.flatMap(({ obstacles }) => obstacles),
  steps: indexes.flatMap(({ steps }) => steps),
});

/** A workflow with its children, or a scenario file with its workflow. */
export function indexFile(project: Project, file: string): FileIndex {
  const text = project.text(file) ?? "";
  const format = formatOf(file, text);
  if (format === "workflow") {
    const { workflow, diagnostics } = project.analyse(file);
    return { ...merge(workflow ? [indexWorkflow(workflow)] : []), file, diagnostics };
  }
  const { source, diagnostics = [] } = format === "scenarios" ? project.parse(file) : {};
  const analysis = project.analyseWorkflowOf(file, source?.value);
  const workflow = analysis?.workflow;
  const indexes =
    source && workflow ? [indexWorkflow(workflow), indexScenarios(source, workflow)] : [];
  return {
    ...merge(indexes),
    file,
    diagnostics: [...diagnostics, ...(analysis?.diagnostics ?? [])],
  };
}

export function occurrencesAt(
  project: Project,
  { occurrences }: NameIndex,
  file: string,
  position: Position,
): Occurrence[] {
  return occurrences.filter(
    ({ place, implicit }) =>
      !implicit &&
      place.file === file &&
      place.line === position.line + 1 &&
      contains(project.locationOf(place).range, position),
  );
}

/** A workflow's file, and the Docket files that name it or name one that does: its parents and their scenarios. */
export function filesAround(project: Project, file: string): string[] {
  const candidates = project.dataFiles(file);
  const found = new Set([file]);
  for (const known of found) {
    for (const candidate of candidates) {
      const text = project.text(candidate);
      // A scenario file that cannot be read may name any workflow.
      const mayName =
        text === undefined
          ? SCENARIO_FILE.test(candidate)
          : text.includes(basename(known)) && formatOf(candidate, text);
      if (mayName) found.add(candidate);
    }
  }
  return [...found];
}

export const fileWith = (name: Name): string =>
  name.workflow.slice(0, name.workflow.lastIndexOf("#"));

/** A label with no `as` is also a key, so the two go together. */
export function withLinkedNames({ occurrences }: NameIndex, name: Name): Name[] {
  const declarations = occurrences.filter(({ declares }) => declares);
  const places = declarations
    .filter((one) => sameName(one.name, name))
    .map(({ place }) => JSON.stringify(place));
  const linked = declarations.filter(
    (one) => one.name.text === name.text && places.includes(JSON.stringify(one.place)),
  );
  return [name, ...linked.map((one) => one.name)];
}

function locationsOf(project: Project, occurrences: Occurrence[]): Location[] {
  const all = occurrences.map(({ place }) => project.locationOf(place));
  return [...new Map(all.map((location) => [JSON.stringify(location), location])).values()];
}

export function findDefinitions(project: Project, uri: string, position: Position): Location[] {
  const index = indexFile(project, fileOf(uri));
  const names = occurrencesAt(project, index, fileOf(uri), position).slice(0, 1);
  return locationsOf(
    project,
    index.occurrences.filter(
      ({ name, declares }) => declares && names.some((one) => sameName(one.name, name)),
    ),
  );
}

export function findReferences(
  project: Project,
  uri: string,
  position: Position,
  withDeclarations: boolean,
): Location[] {
  const own = indexFile(project, fileOf(uri));
  const [found] = occurrencesAt(project, own, fileOf(uri), position);
  if (!found) return [];
  const index = merge([
    own,
    ...filesAround(project, fileWith(found.name)).map((file) => indexFile(project, file)),
  ]);
  const names = withLinkedNames(index, found.name);
  const occurrences = index.occurrences.filter(
    ({ name, declares }) =>
      (withDeclarations || !declares) && names.some((other) => sameName(name, other)),
  );
  return locationsOf(project, occurrences);
}
