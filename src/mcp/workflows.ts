// Workflow files as tools.
import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { DocketError } from "../base/errors.js";
import { readText } from "../base/files.js";
import type { Workflow } from "../language/workflow.js";
import { load } from "../runtime/load.js";
import { dereference, selfContained } from "../schema/references.js";
import type { Offer } from "./offer.js";
import { type Runner, resultSchema, startRun } from "./runs.js";

const DATA_FILE = /\.(ya?ml|json)$/i;
const COMPANION = /\.(scenarios|cases|input|config)\.\w+$/i;
/** Told from the text, so that a workflow which does not parse is reported and not passed over. */
const HAS_NODES = /\bnode"?\s*:/;
const HAS_BODY = /\b(steps|root)"?\s*:/;

function isWorkflowFile(file: string): boolean {
  if (!DATA_FILE.test(file) || COMPANION.test(file)) return false;
  const text = readText(file);
  return HAS_BODY.test(text) && HAS_NODES.test(text);
}

/** The named files, and the workflows directly inside the named folders. */
export function loadWorkflows(paths: readonly string[]): Promise<Workflow[]> {
  const files = paths.flatMap((path) => {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
    const found = readdirSync(path)
      .sort()
      .map((name) => join(path, name))
      .filter(isWorkflowFile);
    if (found.length === 0)
      throw new DocketError("no_workflows", `There is no workflow in ${path}.`);
    return found;
  });
  return Promise.all([...new Set(files)].map((file) => load(file)));
}

/** A name that every model provider accepts for a tool. */
function toolName(name: string): string {
  const plain = name.replace(/[^\w-]+/g, "_").replace(/^(?![A-Za-z_])/, "_");
  if (plain.length <= 64 && !/(?!\w)[\p{L}\p{N}]/u.test(name)) return plain;
  // Names that lose letters on the way must still differ.
  const digest = createHash("sha256").update(name).digest("hex").slice(0, 8);
  return `${/[a-z]/i.test(plain) ? plain.slice(0, 55) : "workflow"}_${digest}`;
}

export function workflowOffer(workflow: Workflow, runner: Runner): Offer {
  const {
    name,
    description = `Runs the workflow ${name}.`,
    input = {},
    schemas,
  } = workflow.definition;
  const schema = selfContained(input, schemas);
  return {
    tool: {
      name: toolName(name),
      title: name,
      description,
      inputSchema: { ...dereference(schema, schema), type: "object" },
      outputSchema: resultSchema(workflow.definition),
    },
    // The run does, after filling in the defaults.
    checksArguments: true,
    call: (args, request) => startRun(runner, workflow, args, request),
  };
}
