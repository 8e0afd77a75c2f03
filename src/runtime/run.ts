import { randomUUID } from "node:crypto";
import { DocketError, Failure } from "../base/errors.js";
import { type JsonObject, NotJson, toJson } from "../base/json.js";
import { quote } from "../base/wording.js";
import { acceptInput } from "../engine/document.js";
import { journalOf, type Store } from "../journal/store.js";
import { checkTags } from "../journal/tags.js";
import type { Workflow } from "../language/workflow.js";
import type { Models } from "../protocol/host.js";
import type { RunResult } from "../protocol/outcome.js";
import type { RunHeader } from "../protocol/run-record.js";
import { SANDBOX_VERSION } from "../protocol/sandbox.js";
import { holdsFileObjects, MemoryFiles } from "./files.js";
import { handedHashes, refusePaths, storeHandedFiles } from "./handed-files.js";
import { hostResponder } from "./host-responder.js";
import { checkReads } from "./load.js";
import { Meter, mergeBudget } from "./meter.js";
import { checkLoaded, checkModels, checkSignal } from "./options.js";
import { Past } from "./past.js";
import type { Memory } from "./replay.js";
import type { Responder } from "./responder.js";
import { resumeWhileDue } from "./resume.js";
import { checkRedo, ReusableReplies } from "./reuse.js";
import { type OwnOptions, startOf, type WalkOptions, walk } from "./walk.js";

export interface RunOptions extends WalkOptions {
  /** Where the run is journaled. Without it, the run cannot be resumed or reused. */
  store?: Store;
  runId?: string;
  /** Texts to find the run by in the store. */
  tags?: string[];
  /** The id of an earlier run in the store, whose replies serve wherever a request is the same. */
  reuse?: string;
  /** With `reuse`: the labels of nodes whose calls are made anew, with those of the nodes inside. */
  redo?: string[];
  /** Replace every node's own models. */
  models?: Models;
}

const RUN_ID = /^[^\p{Cc}\p{Cs}]{1,200}$/u;

export function newRunId(): string {
  // These 12 digits are all random, and come from a pool, which is faster than `randomBytes`.
  return randomUUID().slice(-12);
}

export function checkRunId(runId: string): void {
  if (typeof runId === "string" && RUN_ID.test(runId) && runId !== "last") return;
  throw new DocketError(
    "invalid_run_id",
    `${quote(runId)} cannot be a run's id. Give 1 to 200 printable characters, other than "last".`,
  );
}

export function readInput(workflow: Workflow<unknown, unknown>, given: unknown): JsonObject {
  try {
    const json = toJson(given);
    refusePaths(workflow.definition, json);
    const input = acceptInput(workflow.definition, json, { forPerson: true });
    checkReads(workflow, input);
    return input;
  } catch (error) {
    if (error instanceof NotJson) {
      throw new DocketError("invalid_input", `The input is not JSON: ${error.message}.`);
    }
    throw error instanceof Failure ? new DocketError(error.code, error.message) : error;
  }
}

export function newHeader(
  { definition, file }: Workflow<unknown, unknown>,
  given: Pick<RunHeader, "runId" | "input" | "models" | "tags">,
): RunHeader {
  return { ...given, startedAt: Date.now(), file, definition, sandboxVersion: SANDBOX_VERSION };
}

function memoryOf(
  reuse: string,
  header: Pick<RunHeader, "definition" | "redo">,
  store: Store | undefined,
): Memory {
  const events = journalOf(store).reader(reuse).events();
  return { past: new Past(), reusable: new ReusableReplies(events, header) };
}

/** As `run`, with something other than a host to answer the calls. */
export async function runWith(
  responder: Responder,
  workflow: Workflow<unknown, unknown>,
  given: unknown,
  options: Omit<RunOptions, "host"> & OwnOptions & Pick<RunHeader, "settings">,
): Promise<RunResult> {
  checkLoaded(workflow);
  checkSignal(options.signal);
  checkModels(options.models);
  const { runId = newRunId(), store, reuse, redo, settings, tags } = options;
  const { definition } = workflow;
  checkRunId(runId);
  if (tags !== undefined) checkTags(tags);
  if (redo !== undefined) checkRedo(redo, reuse, definition);
  const files = store ? undefined : new MemoryFiles();
  const fileStore = files ?? journalOf(store);
  const stored = holdsFileObjects(given) ? await storeHandedFiles(given, fileStore) : given;
  const input = readInput(workflow, stored);
  const hashes = handedHashes(input, (hash) => fileStore.hasFile(hash), !!responder.scripted);
  const models = { ...options.models };
  const meter = new Meter(mergeBudget(definition.budget, options.budget));
  responder.check(definition, models);
  if (hashes.length > 0)
    await responder.checkInputFiles?.({ definition, models, input }, fileStore);
  const memory = reuse === undefined ? undefined : memoryOf(reuse, { definition, redo }, store);

  const header = {
    ...newHeader(workflow, { runId, input, models, tags }),
    ...(hashes.length > 0 && { files: hashes }),
    reuse,
    ...(redo && { redo }),
    settings,
  };
  const start = startOf(header, meter.budget, false);
  const { managed } = options;
  const journal = store && journalOf(store);
  const writer =
    managed === undefined && !journal?.isBusy
      ? journal?.create(header, start)
      : await journal?.createSoon(header, start, managed ?? false);
  if (writer) writer.usage = () => meter.usage;
  const result = await walk({ header, start, responder, meter, writer, memory, files }, options);
  return store ? resumeWhileDue(responder, result, { ...options, store }) : result;
}

/** Runs a workflow. Throws only if nothing has started; every other ending is in the result. */
export function run<Input, Output>(
  workflow: Workflow<Input, Output>,
  input: NoInfer<Input> = {} as Input,
  options: RunOptions = {},
): Promise<RunResult<Output>> {
  const result = runWith(hostResponder(options.host ?? {}), workflow, input, options);
  return result as Promise<RunResult<Output>>;
}
