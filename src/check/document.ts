// Checks one document from its input to its output, and each child where it is run.
import type { Definition, Node } from "../language/definition.js";
import { type Questions, readQuestions } from "../language/questions.js";
import type { SchemaReference } from "../schema/references.js";
import { selfContained } from "../schema/references.js";
import { checkBlock } from "./flow/block.js";
import type { Flow, Need, Observer } from "./flow/flow.js";
import { checkOutput } from "./flow/output.js";
import { Scope } from "./flow/scope.js";
import { reportUnsetKeys } from "./flow/unset-keys.js";
import type { KnownTools } from "./known-host.js";
import { checkNodes } from "./node-rules.js";
import { at, keyOf, type Reporter } from "./reporter.js";
import { checkSchemas } from "./schema-rules.js";
import { createSchemaShapes } from "./schema-shape.js";
import {
  isOpen,
  keysOf,
  lengthOf,
  listShape,
  listsKey,
  MISSING,
  type Range,
  type Shape,
  shapeAt,
  UNKNOWN,
  union,
} from "./shape.js";

interface DocumentFlow {
  /** What a parent may pass. Absent without an `input` schema. */
  input?: Shape;
  output: Shape;
  /** What the input must hold, where no schema says so. */
  needs: Need[];
  /** The keys that its nodes write, as far as is known of code that merges an object. */
  written: string[];
  times: Need[];
  lengths: Map<Node, Range>;
}

interface WalkOptions {
  /** What a parent passes as the input. */
  given?: Shape;
  lengths?: Map<Node, Range>;
  observer?: Observer;
  tools?: KnownTools;
}

const PRESUMED: Shape = [{ kind: "presumed" }];

/** What a parent may pass at a key that the input's schema neither lists nor refuses. */
function extraShape(key: string, input: Shape | undefined, given: Shape | undefined): Shape {
  if (!given || input?.some((form) => form.kind === "object" && form.sealed)) return MISSING;
  if (listsKey(given, key)) return UNKNOWN;
  return shapeAt(given, [key]).every(({ kind }) => kind === "missing") ? MISSING : PRESUMED;
}

/** A key of the first state. `given` is what a parent passes, of which only keys and lengths are relied on. */
function initialShape(
  key: string,
  { declared: input, passed: given, extra }: Flow["input"],
): Shape {
  const objects = input?.filter(({ kind }) => kind === "object") ?? [];
  const isListed = listsKey(objects, key);
  const isClosed = objects.length > 0 && !objects.some(isOpen);
  const own = isListed ? shapeAt(objects, [key]) : isClosed ? extra(key) : PRESUMED;
  const passed = shapeAt(given, [key]);
  if (!passed.every(({ kind }) => kind === "array")) return own;
  const { min, max } = lengthOf(passed);
  if (own === PRESUMED) return listShape(UNKNOWN, { min, max });
  return own.map((form) =>
    form.kind === "array"
      ? {
          ...form,
          length: { min: Math.max(min, form.length.min), max: Math.min(max, form.length.max) },
        }
      : form,
  );
}

export function checkDocument(
  definition: Definition,
  report: Reporter,
  { given, lengths = new Map(), observer, tools = {} }: WalkOptions = {},
): DocumentFlow {
  const schemas = checkSchemas(definition, report);
  checkNodes(definition, schemas, report);
  const shapes = createSchemaShapes(definition.schemas);
  const shapeOf = (reference: SchemaReference, of = shapes) =>
    schemas.isSound(reference) ? of(reference) : UNKNOWN;

  function questionsOf(reference: SchemaReference): Questions | undefined {
    if (!schemas.isSound(reference)) return undefined;
    const { questions, problems } = readQuestions(selfContained(reference, definition.schemas));
    return problems.length === 0 ? questions : undefined;
  }

  function child(inner: Definition, passed: Shape): DocumentFlow {
    // A child's own file may also be run alone, and then its budget applies. That is a trap only
    // when its parent sets no limits of its own.
    const isInline = () => report.placeOf(at(inner)).file === report.placeOf(at(definition)).file;
    if (inner.budget && (!definition.budget || isInline())) {
      const message = "A child's budget is not applied. Set the limits in the outermost workflow.";
      report.warning("ignored-budget", message, keyOf(at(inner, "budget")));
    }
    return checkDocument(inner, report, { given: passed, lengths, observer, tools });
  }

  const { input: inputSchema, output: outputSchema } = definition;
  const [input, accepted] = (["present", "optional"] as const).map((defaults) =>
    inputSchema === undefined
      ? undefined
      : shapeOf(inputSchema, createSchemaShapes(definition.schemas, defaults)),
  );
  const first: Flow["input"] = {
    declared: input,
    passed: given ?? UNKNOWN,
    extra: (key) => extraShape(key, input, given),
  };
  const scope = new Scope((key) => initialShape(key, first));
  if (inputSchema !== undefined && !schemas.isSound(inputSchema)) scope.forgetTypes();
  const findings: Flow["findings"] = {
    writers: new Map(),
    unset: [],
    needs: [],
    times: [],
    outputs: [],
    unread: new Set(),
  };
  const flow: Flow = {
    definition,
    input: first,
    tools,
    observer,
    report,
    scope,
    findings,
    lengths,
    block: checkBlock,
    shapeOf,
    questionsOf,
    child,
  };

  checkBlock(definition.steps, flow);
  checkOutput(definition, flow);
  reportUnsetKeys(flow, keysOf(input ?? []));

  return {
    input: accepted,
    output: outputSchema === undefined ? union(...findings.outputs) : shapeOf(outputSchema),
    needs: input ? [] : findings.needs,
    written: [...findings.writers.keys()],
    times: findings.times,
    lengths,
  };
}
