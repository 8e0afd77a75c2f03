// Delegation: the tasks that one agent starts, through its `task` tool or from a script.

import { messageOf } from "../../base/errors.js";
import { type FileReference, isFileReference } from "../../base/file-reference.js";
import { isObject, type Json, type JsonSchema } from "../../base/json.js";
import { didYouMean, plural, quote } from "../../base/wording.js";
import { validate as isSchema } from "../../generated/meta-validator.cjs";
import { TASK_TOOL } from "../../language/agents.js";
import { type AgentDefinition, DEFAULTS } from "../../language/definition.js";
import type { ToolDefinition } from "../../protocol/host.js";
import type { TaskResult } from "../../protocol/sandbox.js";
import { misfit } from "../../schema/fit.js";
import { validatorOf } from "../../schema/validation.js";
import { explainViolations, violationsOf } from "../../schema/violations.js";
import { firstStop, isCatchable } from "../stops.js";
import type { Role } from "./role.js";
import type { Session } from "./session.js";

export interface Task {
  agent: AgentDefinition;
  description: string;
  responseSchema?: JsonSchema;
  files: FileReference[];
}

/** A task as a model writes it. */
type Written = Omit<Task, "agent" | "files"> & { agent: string; files?: string[] };

/** Runs a task's session below the address, and gives its value. */
export type Delegate = (task: Task, address: string) => Promise<Json>;

const FILES = {
  type: "array",
  items: { type: "string" },
  description: 'Files of yours to attach to the task, each by its "name" or its "$file".',
};

/** Only a session that has files is told how to pass them on. */
export function taskDefinition({ delegates, maxTasks }: Role, session: Session): ToolDefinition {
  const agents = delegates.map(
    ({ name, description }) => `- ${name}${description ? `: ${description}` : ""}`,
  );
  return {
    name: TASK_TOOL,
    description: [
      "Hands a task to another agent and returns its result. That agent sees only your description, so put everything it needs there.",
      `Tasks that you start in the same turn run at the same time. You may start ${maxTasks} in all. The agents:`,
      ...agents,
    ].join("\n"),
    parameters: {
      type: "object",
      required: ["agent", "description"],
      additionalProperties: false,
      properties: {
        agent: { type: "string", enum: delegates.map(({ name }) => name) },
        description: { type: "string", minLength: 1, description: "The whole task." },
        responseSchema: {
          type: "object",
          description: "A JSON Schema for the result. Without it the result is text.",
        },
        ...(session.files().length > 0 && { files: FILES }),
      },
    },
  };
}

function schemaProblem(schema: JsonSchema): string | undefined {
  const violations = violationsOf(isSchema, schema);
  if (violations.length > 0) return explainViolations(violations, "It");
  try {
    validatorOf(schema);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** A script has the files themselves at hand, and may give those. */
function withHashes(args: Json): Json {
  if (!isObject(args) || !Array.isArray(args.files)) return args;
  return { ...args, files: args.files.map((file) => (isFileReference(file) ? file.$file : file)) };
}

/** The file, or why the name gives none. */
function findFile(wanted: string, held: FileReference[]): FileReference | string {
  const [file, ...others] = held.filter(({ $file, name }) => wanted === $file || wanted === name);
  if (!file) {
    const names = held.map(({ name }) => name);
    return `You have no file ${quote(wanted)}.${didYouMean(wanted, names)}`;
  }
  const isAmbiguous = others.some(({ $file }) => $file !== file.$file);
  return isAmbiguous ? `Several files are named ${quote(wanted)}. Give its "$file".` : file;
}

export class Tasks {
  readonly #queue: (() => void)[] = [];
  #free: number;
  #started = 0;

  constructor(
    private readonly role: Role,
    private readonly session: Session,
    serial: boolean,
    private readonly delegate: Delegate,
  ) {
    this.#free = serial ? 1 : DEFAULTS.concurrency;
  }

  /** Waits for all the work, so that none is left running, and then throws what stopped any of it. */
  static async finish(work: Promise<unknown>[]): Promise<void> {
    const stops = (await Promise.allSettled(work)).filter(
      (settled) => settled.status === "rejected",
    );
    if (stops.length > 0) throw firstStop(stops.map(({ reason }) => reason));
  }

  /** Tasks are counted, and get their turn, in the order in which they are started. */
  async start(args: Json, address: string): Promise<TaskResult> {
    const task = this.#read(withHashes(args));
    if (typeof task === "string") return { error: task };
    this.#started++;
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((proceed) => this.#queue.push(proceed));
    try {
      return { value: await this.delegate(task, address) };
    } catch (thrown) {
      if (!isCatchable(thrown)) throw thrown;
      return {
        error: `The agent ${quote(task.agent.name)} failed (${thrown.code}): ${thrown.message}`,
      };
    } finally {
      const next = this.#queue.shift();
      if (next) next();
      else this.#free++;
    }
  }

  /** The task, or why it cannot start. */
  #read(args: Json): Task | string {
    const { delegates, maxTasks } = this.role;
    if (delegates.length === 0) return "You have no agents to hand tasks to.";
    const { parameters } = taskDefinition(this.role, this.session);
    const problem = misfit(parameters, args, "The task");
    if (problem) return problem;
    const { agent, description, responseSchema, files: names = [] } = args as unknown as Written;
    const held = this.session.files();
    const files = names.map((name) => findFile(name, held));
    const unknown = files.find((file) => typeof file === "string");
    if (unknown !== undefined) return unknown;
    const invalid = responseSchema && schemaProblem(responseSchema);
    if (invalid) return `responseSchema is not a valid JSON Schema: ${invalid}`;
    if (this.#started === maxTasks)
      return `No more tasks can start: the limit is ${plural(maxTasks, "task")} (maxTasks).`;
    return {
      agent: delegates.find(({ name }) => name === agent) as AgentDefinition,
      description,
      responseSchema,
      files: files as FileReference[],
    };
  }
}
