// The machine of one agent session's scripts, kept from one script to the next.
import type { Json } from "../../base/json.js";
import { SANDBOX_RESTARTED } from "../../protocol/sandbox.js";
import { type Completion, explain, type Failure } from "../completion.js";
import { SANDBOX_LIMITS } from "../limits.js";
import type { ScriptStep, StepResult } from "./jobs.js";
import { Machine } from "./machine.js";
import { prepareScript } from "./script-source.js";

const DRIVER = `
  const { Promise } = globalThis;
  // The script in progress.
  let open, settled, unreported, printed, finish;

  function task(argument) {
    if (open.length >= ${SANDBOX_LIMITS.tasks}) {
      // A runaway loop should cost nothing, so the tasks that are still queued never start.
      open.length -= unreported.length;
      unreported = [];
      throw new RangeError("A script may start at most ${SANDBOX_LIMITS.tasks} tasks");
    }
    try {
      unreported.push(toText(argument ?? null));
    } catch (error) {
      if (!(error instanceof NotJson)) throw error;
      const place = error.path.length > 0 ? stringify(error.path.slice(0, 8).join(".")) : "it";
      throw new TypeError("The argument of task() is not JSON: " + place + " " + error.message);
    }
    // Made now, so that it points at the line that started the task.
    const failure = new Error();
    return new Promise((resolve, reject) => open.push({ resolve, reject, failure }));
  }

  function show(value) {
    try {
      return typeof value === "object" && !(value instanceof Error) ? stringify(value) : text(value);
    } catch {
      return tagOf(value);
    }
  }
  function log(...values) {
    if (printed.length > ${SANDBOX_LIMITS.printedLength}) return;
    printed += values.map(show).join(" ") + "\\n";
    if (printed.length > ${SANDBOX_LIMITS.printedLength}) {
      printed = printed.slice(0, ${SANDBOX_LIMITS.printedLength}) + "… (the rest is cut)";
    }
  }
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  return {
    thrown,
    setState(state) {
      globalThis.state = parse(state);
    },
    begin() {
      [open, settled, unreported, printed, finish] = [[], 0, [], "", undefined];
      // An earlier script may have had a variable of this name.
      globalThis.task = task;
    },
    async watch(script) {
      const mine = open;
      let completion;
      try {
        const value = await (await script).value;
        completion = () => returned(value === undefined ? printed.trimEnd() || null : value);
      } catch (error) {
        completion = () => thrown(error);
      }
      // A script that was given up as stuck can still be woken by a later one.
      if (mine === open) finish = completion;
    },
    settle(json) {
      const result = parse(json);
      const { resolve, reject, failure } = open[settled];
      open[settled++] = undefined;
      if ("value" in result) return resolve(result.value);
      failure.message = result.error;
      reject(failure);
    },
    takeTasks: () => "[" + unreported.splice(0).join() + "]",
    completion: () => finish?.(),
    printed: () => stringify(printed.trimEnd()),
  };
`;

const STUCK: Failure = {
  thrown: {
    name: "Error",
    message: "The script waits for a promise that can never settle. Only task() can be waited for",
  },
};

export class ScriptMachine {
  /** Of the script in progress. */
  private code = "";
  private openTasks = 0;

  private constructor(
    private readonly machine: Machine,
    /** As JSON text, until the first script takes it. */
    private state: string | undefined,
  ) {}

  static async create(state: string, version: number): Promise<ScriptMachine> {
    return new ScriptMachine(await Machine.create(DRIVER, version), state);
  }

  take(step: ScriptStep): StepResult {
    if ("start" in step) return this.start(step.start);
    this.openTasks--;
    return this.advance(() => this.machine.call("settle", this.machine.input(step.settle)));
  }

  private start(code: string): StepResult {
    let source: string;
    try {
      source = prepareScript(code);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      const { line } = (error as SyntaxError & { loc: { line: number } }).loc;
      const message = `SyntaxError: ${error.message.replace(/ \(\d+:\d+\)$/, "")}`;
      return { tasks: [], result: { error: withLine(message, code, line) } };
    }
    const { machine, state } = this;
    this.code = code;
    this.state = undefined;
    return this.advance(() => {
      if (state !== undefined) machine.call("setState", machine.input(state));
      machine.call("begin");
      machine.call("watch", machine.evaluate(source, { topLevelAwait: true }));
    });
  }

  /** Runs the script as far as it can go. */
  private advance(act: () => void): StepResult {
    const { machine } = this;
    let tasks: Json[] = [];
    let printed = "";
    const completion = machine.limited(() => {
      act();
      machine.runPromiseJobs();
      tasks = machine.call("takeTasks");
      this.openTasks += tasks.length;
      if (this.openTasks > 0) return undefined;
      printed = machine.call("printed");
      return machine.call<Completion | undefined>("completion") ?? STUCK;
    });
    if (!completion) return { tasks };
    if ("value" in completion) return { tasks: [], result: completion };
    const { code, message, line } = explain(completion, this.code, machine.isFull());
    const parts = [withLine(message, this.code, line)];
    if ("notJson" in completion && completion.notJson.problem.includes("Promise")) {
      parts.push("Use await, or await Promise.all(...) for a list.");
    }
    if (printed) parts.push(`Printed before that:\n${printed}`);
    const isLost = machine.broken || code !== "code_error";
    if (isLost) parts.push(SANDBOX_RESTARTED);
    return { tasks: [], result: { error: parts.join("\n") }, isLost };
  }
}

function withLine(message: string, code: string, line: number | undefined): string {
  if (line === undefined) return message;
  const text = code.split(/\r\n|\r|\n/)[line - 1] ?? "";
  // A resume compares this with the record, so the cut cannot move.
  return `${message}\n  at line ${line}: ${text.trim().slice(0, 200)}`;
}
