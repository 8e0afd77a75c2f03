// The file tools, as a model sees them.

import { resolve } from "node:path";
import { getSystemErrorMap } from "node:util";
import type { JsonObject } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import type { Tool, ToolContext } from "../../protocol/host.js";
import { FILE_SCHEMA } from "../../schema/file.js";
import { cappedLines } from "./capped.js";
import { type Edit, editText, readLines, writeContent } from "./workspace-files.js";
import { confine, entriesOf, type WorkspacePath } from "./workspace-paths.js";
import { findFiles, grepFiles, type Search } from "./workspace-search.js";
import { placeFile, takeFile } from "./workspace-transfer.js";

const text = (description: string): JsonObject => ({ type: "string", description });
const flag = (description: string): JsonObject => ({ type: "boolean", description });
const count = (description: string): JsonObject => ({ type: "integer", minimum: 1, description });

function parameters(required: JsonObject, optional: JsonObject = {}): JsonObject {
  return {
    type: "object",
    properties: { ...required, ...optional },
    required: Object.keys(required),
    additionalProperties: false,
  };
}

const FILE = text("The file, relative to the workspace.");
const FOLDER = text("A folder, relative to the workspace. Default: the workspace itself.");
const NARROW = "Narrow the pattern or the path.";

/** Node's own message would add the absolute path, which differs from run to run. */
function systemCause(error: unknown): string | undefined {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
}

/** Makes the `run` of tools whose `path` must lie in the folder. */
function confinedTo(directory: string) {
  const workspace = resolve(directory);
  return function atPath<Args>(
    use: (path: WorkspacePath, args: Args, context: ToolContext) => unknown,
  ): Tool["run"] {
    return async (args: Args & { path?: string }, context) => {
      const path = args.path ?? ".";
      try {
        return await use(confine(workspace, path), args, context);
      } catch (error) {
        const cause = systemCause(error);
        throw cause ? new Error(`Cannot use ${quote(path)}: ${cause}.`) : error;
      }
    };
  };
}

export function textTools(directory: string): Record<string, Tool> {
  const atPath = confinedTo(directory);
  return {
    read: {
      description: "Read a text file. A long file comes in parts; a note says where to go on.",
      parameters: parameters(
        { path: FILE },
        { offset: count("The first line, counting from 1."), limit: count("The most lines.") },
      ),
      repeatable: true,
      run: atPath((file, { offset, limit }: { offset?: number; limit?: number }) =>
        readLines(file, offset, limit),
      ),
    },
    grep: {
      description: "Search the text of files. Gives path:line:text for each line that matches.",
      parameters: parameters(
        { pattern: text("A JavaScript regular expression, tried on each line.") },
        {
          path: text("A file or folder to search. Default: the whole workspace."),
          glob: text("Search only the files that match this, such as *.ts."),
          ignoreCase: flag("Take upper and lower case as the same."),
        },
      ),
      repeatable: true,
      run: atPath(
        async (start, search: Search, { signal }) =>
          (await cappedLines(grepFiles(start, search, signal), NARROW)) || "No line matches.",
      ),
    },
    find: {
      description: "Find files by name, at any depth. Gives one path a line.",
      parameters: parameters(
        {},
        {
          pattern: text("A glob, such as *.md or src/**/*.{js,ts}. Default: every file."),
          path: FOLDER,
        },
      ),
      repeatable: true,
      run: atPath(
        async (start, { pattern }: { pattern?: string }, { signal }) =>
          (await cappedLines(findFiles(start, pattern || "*", signal), NARROW)) ||
          "No file matches.",
      ),
    },
    ls: {
      description: "List what one folder holds. The names of folders end in a slash.",
      parameters: parameters({}, { path: FOLDER }),
      repeatable: true,
      run: atPath(async (folder) => {
        const names = entriesOf({ ...folder, shown: "" }).map(({ shown, kind }) =>
          kind === "folder" ? `${shown}/` : shown,
        );
        return (await cappedLines(names, "Use find with a pattern.")) || "The folder is empty.";
      }),
    },
    write: {
      description: "Create a file, or replace all of one. Missing folders are created.",
      parameters: parameters({ path: FILE, content: text("The whole text of the file.") }),
      repeatable: true,
      run: atPath((file, { content }: { content: string }) => writeContent(file, content)),
    },
    edit: {
      description: "Replace a piece of text in a file, leaving the rest as it is.",
      parameters: parameters(
        {
          path: FILE,
          oldText: { ...text("The exact text to replace. It must occur once."), minLength: 1 },
          newText: text("What to put in its place."),
        },
        { replaceAll: flag("Replace every occurrence, however many there are.") },
      ),
      run: atPath<Edit>(editText),
    },
  };
}

export function transferTools(directory: string): Record<string, Tool> {
  const atPath = confinedTo(directory);
  return {
    "read-file": {
      description: "Take a whole file, such as an image or a PDF, from the workspace.",
      parameters: parameters({ path: FILE }),
      repeatable: true,
      run: atPath(takeFile),
    },
    "write-file": {
      description: "Save a file that you were given in the workspace, replacing any of that name.",
      parameters: parameters({ path: FILE, file: FILE_SCHEMA }),
      repeatable: true,
      run: atPath(placeFile),
    },
  };
}

/** The tools that read, search and write files, confined to a folder that is made on first use. */
export function workspaceTools(directory: string): Record<string, Tool> {
  return { ...textTools(directory), ...transferTools(directory) };
}
