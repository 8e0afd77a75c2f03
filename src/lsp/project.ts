// The files as the editor has them: an open file's unsaved text, and the disk's for any other.
import { readdirSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Location, Position, Range } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { configIn } from "../adapters/config.js";
import { knownHostOf } from "../adapters/known-host.js";
import type { Span } from "../base/diagnostic.js";
import { DocketError } from "../base/errors.js";
import { readText } from "../base/files.js";
import { type Json, member } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { pathFrom } from "../base/paths.js";
import { type Analysis, analyse } from "../check/analyse.js";
import { type ParsedSource, parseSource, readSource, sourceOrThrow } from "../load/source.js";
import { SCENARIO_FILE } from "../scenarios/find.js";

const MOST_ENTRIES = 200_000;

/** A file's absolute path. A document that is no file, such as an untitled one, goes by its URI. */
export function fileOf(uri: string): string {
  return uri.startsWith("file:") ? fileURLToPath(uri) : uri;
}

const maxBytesOf = (file: string): number =>
  SCENARIO_FILE.test(file) ? LIMITS.scenarioBytes : LIMITS.documentBytes;

export function contains({ start, end }: Range, { line, character }: Position): boolean {
  const isAfterStart = (line - start.line || character - start.character) >= 0;
  return isAfterStart && (line - end.line || character - end.character) <= 0;
}

/** The project at one moment. Make a new one for each request, as it keeps what it has read. */
export class Project {
  #documents: Map<string, TextDocument>;
  /** Every file that has been asked for, whether or not it exists. */
  readonly filesRead = new Set<string>();
  #analyses = new Map<string, { analysis: Analysis; filesRead: Set<string> }>();

  constructor(
    private readonly open: readonly TextDocument[],
    private readonly folders: readonly string[] = [],
  ) {
    this.#documents = new Map(open.map((document) => [fileOf(document.uri), document]));
  }

  /** Throws a `DocketError` if the file cannot be read. */
  document(named: string): TextDocument {
    const file = this.#documents.has(named) ? named : resolve(named);
    this.filesRead.add(file);
    const document =
      this.#documents.get(file) ??
      TextDocument.create(pathToFileURL(file).href, "", 0, readText(file, maxBytesOf(file)));
    this.#documents.set(file, document);
    return document;
  }

  /** Undefined if the file cannot be read. */
  text(file: string): string | undefined {
    try {
      return this.document(file).getText();
    } catch (error) {
      if (error instanceof DocketError) return undefined;
      throw error;
    }
  }

  parse(file: string): ParsedSource {
    const text = this.text(file);
    return text === undefined
      ? readSource(file, maxBytesOf(file))
      : parseSource(text, file, maxBytesOf(file));
  }

  /** The same project, with what it has read and analysed, but with `filesRead` of its own. */
  fork(): Project {
    const fork = new Project(this.open, this.folders);
    fork.#documents = this.#documents;
    fork.#analyses = this.#analyses;
    return fork;
  }

  /** A workflow is analysed once, however many scenario files name it. */
  analyse(file: string): Analysis {
    let known = this.#analyses.get(file);
    if (!known) {
      const reader = this.fork();
      const analysis = reader.analyseAs(file, reader.document(file).getText());
      known = { analysis, filesRead: reader.filesRead };
      this.#analyses.set(file, known);
    }
    for (const read of known.filesRead) this.filesRead.add(read);
    return known.analysis;
  }

  /** Of the workflow that a scenario file names. Undefined if it names none that can be read. */
  analyseWorkflowOf(file: string, scenarios: Json | undefined): Analysis | undefined {
    const named = member(scenarios, "workflow");
    if (typeof named !== "string") return undefined;
    const workflowFile = pathFrom(file, named);
    return this.text(workflowFile) === undefined ? undefined : this.analyse(workflowFile);
  }

  /** Analyses `document` as if it were in the file. */
  analyseAs(file: string, document: string | object): Analysis {
    const { host, diagnostics } = knownHostOf(file, {
      folders: foldersAround(file),
      read: (config) => configIn(sourceOrThrow(this.parse(config))),
    });
    return analyse(document, {
      file,
      readFile: (named) => this.document(named).getText(),
      // A config's mistakes are shown in the config, and not here.
      host: diagnostics.length === 0 ? host : undefined,
    });
  }

  /** The project as it would be with these documents in it. */
  with(changed: TextDocument[]): Project {
    return new Project([...this.open, ...changed], this.folders);
  }

  locationOf({ file, line, column, endLine, endColumn }: Span): Location {
    // Docket's columns do not count a byte order mark.
    const shift = this.text(file)?.startsWith("\uFEFF") ? 1 : 0;
    const position = (row: number, col: number) => ({
      line: row - 1,
      character: col - 1 + (row === 1 ? shift : 0),
    });
    return {
      uri: this.#documents.get(file)?.uri ?? pathToFileURL(file).href,
      range: { start: position(line, column), end: position(endLine, endColumn) },
    };
  }

  /** The YAML and JSON files of the editor's folders, those around `file`, and the open ones. */
  dataFiles(file: string): string[] {
    const isInside = this.folders.some((folder) => file.startsWith(folder + sep));
    const pending = isInside ? [...this.folders] : [...this.folders, dirname(file)];
    const files = new Set(this.open.map(({ uri }) => fileOf(uri)));
    let count = 0;
    for (const folder of pending) {
      for (const entry of entriesOf(folder)) {
        if (++count > MOST_ENTRIES) {
          const message = `The open folders hold more than ${MOST_ENTRIES} files, which is too many to search.`;
          throw new DocketError("too_large", message);
        }
        const path = join(folder, entry.name);
        if (!entry.isDirectory()) files.add(path);
        else if (entry.name !== "node_modules" && !entry.name.startsWith(".")) pending.push(path);
      }
    }
    return [...files].filter((path) => /\.(ya?ml|json)$/i.test(path));
  }
}

/** Nearest first. An editor cannot know the folder that a workflow is run from, but it is likely one of these. */
export function foldersAround(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...foldersAround(folder)];
}

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // A folder that is gone, or closed to this user, holds nothing that they could edit.
    return [];
  }
}
