// Finding out, before anything is paid for, that a later node's model cannot take a file of the input.
import { formatPosition } from "../base/diagnostic.js";
import { DocketError } from "../base/errors.js";
import { quote } from "../base/wording.js";
import { CallError } from "../protocol/call-error.js";
import type { Host } from "../protocol/host.js";
import type { RunHeader } from "../protocol/run-record.js";
import { readFile } from "./files.js";
import type { RunFiles } from "./responder.js";
import { filesShown } from "./shown-files.js";

export async function checkInputFiles(
  host: Host,
  { definition, models, input }: Pick<RunHeader, "definition" | "models" | "input">,
  files: RunFiles,
): Promise<void> {
  if (!host.checkFile) return;
  const checked = new Set<string>();
  for (const { node, kind, model: own, file, followsCall } of filesShown(definition, input)) {
    const model = models[kind] ?? own;
    const key = JSON.stringify([kind, model, file]);
    if (checked.has(key)) continue;
    checked.add(key);
    try {
      await host.checkFile(kind, model, file, (wanted) => readFile(wanted, files));
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      // Where no call comes first, nothing is saved by refusing the run, and the node just fails.
      if (!followsCall) return;
      const message = `${formatPosition(node.position)}: ${quote(node.label)} would fail. ${error.message}`;
      throw new DocketError(error.code, message);
    }
  }
}
