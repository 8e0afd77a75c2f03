// Finds the project's own Docket, so that the editor checks what the command line would.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type WorkspaceFolder, workspace } from "vscode";

const MAIN = "dist/cli/main.js";

/** The editor's own program runs as Node.js with this, so the project needs none on the PATH. */
export const AS_NODE = { ELECTRON_RUN_AS_NODE: "1" };

function installedAbove(folder: string): string | undefined {
  const main = join(folder, "node_modules/docket", MAIN);
  if (existsSync(main)) return main;
  return dirname(folder) === folder ? undefined : installedAbove(dirname(folder));
}

/** The path of the command line's program, if the folder has a Docket. */
export function findDocket({ uri }: WorkspaceFolder): string | undefined {
  const configured = workspace.getConfiguration("docket", uri).get<string>("path");
  return configured ? resolve(uri.fsPath, configured, MAIN) : installedAbove(uri.fsPath);
}
