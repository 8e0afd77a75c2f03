// Which files an MCP client may name. It is a model, and a hash is not a permission.
import { DocketError } from "../base/errors.js";
import { filesIn } from "../base/file-reference.js";
import { quote } from "../base/wording.js";
import type { Journal } from "../journal/store.js";

/** Only those of runs that were started over MCP. */
export function checkNamedFiles(journal: Journal, given: unknown): void {
  const isOverMcp = (runId: string): boolean =>
    journal.reader(runId).header().settings?.mcp === true;
  const foreign = filesIn(given).find(({ $file }) => !journal.fileHolders($file).some(isOverMcp));
  if (!foreign) return;
  const message = `The file ${quote(foreign.name)} is in no run that was started over MCP, so it cannot be named here.`;
  throw new DocketError("unknown_file", message);
}
