// Moving whole files between the workspace and a run.
import { basename } from "node:path";
import type { FileReference } from "../../base/file-reference.js";
import { LIMITS } from "../../base/limits.js";
import type { ToolContext } from "../../protocol/host.js";
import { readBytes, writeContent } from "./workspace-files.js";
import type { WorkspacePath } from "./workspace-paths.js";

export function takeFile(path: WorkspacePath): File {
  const bytes = readBytes(path, LIMITS.fileBytes);
  return new File([bytes as Uint8Array<ArrayBuffer>], basename(path.shown));
}

export async function placeFile(
  path: WorkspacePath,
  { file }: { file: FileReference },
  context: ToolContext,
): Promise<string> {
  const content = await context.readFile(file);
  return writeContent(path, new Uint8Array(await content.arrayBuffer()));
}
