// Keeps the paths that a model gives inside the workspace, and away from its keys.
import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { quote } from "../../base/wording.js";

export interface WorkspacePath {
  /** Absolute, with no link in it. It need not exist. */
  real: string;
  /** From the workspace, with `/`. Results use this, so they are the same wherever a run is. */
  shown: string;
}

interface Entry extends WorkspacePath {
  kind: "file" | "folder" | "other";
}

/** Whatever a tool returns is journaled. Git's hooks and the configs also say what may be run. */
const PRIVATE = [
  /^\.env(rc|\.(?!(example|sample|template)$).*)?$/i,
  /^\.(docket|git|git-credentials|npmrc|netrc|pypirc|ssh|aws)$/i,
  /^(docket\.config\.\w+|\.mcp\.json)$/i,
];

/** What Docket keeps in a journal's folder, which can have any name and hold other files too. */
const JOURNAL_PART = /^(journal\.db(-\w+)?|claims|workspaces)$/i;

const holdsJournal = (folder: string): boolean =>
  ["journal.db", "claims"].every((name) => existsSync(join(folder, name)));

function isPrivate(folder: string, name: string): boolean {
  if (PRIVATE.some((pattern) => pattern.test(name))) return true;
  return JOURNAL_PART.test(name) && holdsJournal(folder);
}

const passesPrivate = (root: string, steps: string[]): boolean =>
  steps.some((name, depth) => isPrivate(join(root, ...steps.slice(0, depth)), name));

/** The steps from a folder down to a path, if it is inside. */
function stepsTo(folder: string, path: string): string[] | undefined {
  const way = relative(folder, path);
  const steps = way.split(sep).filter(Boolean);
  return steps[0] === ".." || isAbsolute(way) ? undefined : steps;
}

/** Follows every link in the part of a path that exists. A link to nothing gives nothing. */
function followLinks(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    if (lstatSync(path, { throwIfNoEntry: false })) return undefined;
    const parent = followLinks(dirname(path));
    return parent && join(parent, basename(path));
  }
}

export function confine(workspace: string, path: string): WorkspacePath {
  function refuse(reason: string): never {
    throw new Error(`${quote(path)} ${reason}.`);
  }
  const outside = "is outside the workspace";

  if (path.includes("\0")) refuse("is not a path");
  mkdirSync(workspace, { recursive: true });
  const root = realpathSync.native(workspace);
  const asked = resolve(root, path.replaceAll("\\", "/"));
  const steps = stepsTo(root, asked) ?? stepsTo(workspace, asked) ?? refuse(outside);
  const real = followLinks(join(root, ...steps)) ?? refuse("goes through a link to nothing");
  const realSteps = stepsTo(root, real) ?? refuse(outside);
  if (passesPrivate(root, steps) || passesPrivate(root, realSteps)) {
    refuse("may hold keys, so the workspace tools leave it alone");
  }
  return { real, shown: steps.join("/") };
}

/** What a folder holds, by name. A link is never a "file" or a "folder", so no search follows one. */
export function entriesOf(folder: WorkspacePath): Entry[] {
  return readdirSync(folder.real, { withFileTypes: true })
    .filter(({ name }) => !isPrivate(folder.real, name))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((entry) => ({
      real: join(folder.real, entry.name),
      shown: folder.shown ? `${folder.shown}/${entry.name}` : entry.name,
      kind: entry.isDirectory() ? "folder" : entry.isFile() ? "file" : "other",
    }));
}
