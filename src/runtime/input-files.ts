// Finding out, before anything is paid for, that a later node's model cannot take a file of the input.
import { formatPosition } from "../base/diagnostic.js";
import { DocketError } from "../base/errors.js";
import { type FileReference, filesIn } from "../base/file-reference.js";
import { type JsonObject, valueAt } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Node } from "../language/definition.js";
import { traitsOf } from "../language/kinds.js";
import { allNodes, keysWritten } from "../language/nodes.js";
import { parseTemplate, projectionTemplate } from "../language/template.js";
import { CallError } from "../protocol/call-error.js";
import type { Host } from "../protocol/host.js";
import type { RunHeader } from "../protocol/run-record.js";
import { readFile } from "./files.js";
import type { RunFiles } from "./responder.js";

/** The files of the input that a node's `state` is certain to hold. One within a text is only text. */
function filesShown(template: unknown, input: JsonObject, written: Set<string>): FileReference[] {
  if (typeof template === "object" && template !== null)
    return Object.values(template).flatMap((part) => filesShown(part, input, written));
  const [only, ...others] = typeof template === "string" ? parseTemplate(template) : [];
  if (typeof only !== "object" || others.length > 0) return [];
  const isFromInput = only.path.length > 0 && !written.has(only.path[0] as string);
  return isFromInput ? filesIn(valueAt(input, only.path)) : [];
}

/** After such a node, nothing is certain: it may end the run, or write any key. */
function isUnpredictable(node: Node): boolean {
  return node.node === "end" || node.node === "escalate" || (node.node === "code" && !node.as);
}

/** Where no call comes first, nothing is saved by refusing the run, and the node just fails. */
export async function checkInputFiles(
  host: Host,
  { definition, models, input }: Pick<RunHeader, "definition" | "models" | "input">,
  files: RunFiles,
): Promise<void> {
  if (!host.checkFile) return;
  const written = new Set<string>();
  let followsCall = false;
  for (const step of definition.steps) {
    const isCertain = step.when === undefined && step.failedAs === undefined;
    if (followsCall && isCertain && (step.node === "agent" || step.node === "judge")) {
      const [call] = traitsOf(step)
        .calls(step, definition)
        .filter(({ kind }) => kind === step.node);
      const model = models[step.node] ?? (call as { model?: string } | undefined)?.model;
      try {
        for (const file of filesShown(projectionTemplate(step.state), input, written))
          await host.checkFile(step.node, model, file, (wanted) => readFile(wanted, files));
      } catch (error) {
        if (!(error instanceof CallError)) throw error;
        const message = `${formatPosition(step.position)}: ${quote(step.label)} would fail. ${error.message}`;
        throw new DocketError(error.code, message);
      }
    }
    for (const { node, definition: own } of allNodes({ ...definition, steps: [step] })) {
      if (isUnpredictable(node)) return;
      for (const key of keysWritten(node)) written.add(key);
      followsCall ||= traitsOf(node).calls(node, own).length > 0;
    }
  }
}
