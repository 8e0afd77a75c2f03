// The sandbox behind an agent's `eval` tool: a machine of its own, kept from one script to the next.
import type { Json } from "../base/json.js";
import type { ScriptProgress, ScriptSession, TaskResult } from "../protocol/sandbox.js";
import { type Completion, explain, type Failure, SANDBOX_LIMITS } from "./completion.js";
import type { Machine } from "./machine.js";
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

/** The script in progress. */
interface Script {
  code: string;
  openTasks: number;
  /** A script that is stopped has this while its tasks may still be open. */
  result?: TaskResult;
}

class Session implements ScriptSession {
  private machine: Machine | undefined;
  private script: Script | undefined;

  constructor(private readonly state: Json) {}

  async start(code: string): Promise<ScriptProgress> {
    if (this.script) throw new Error("A script was started before the last one had a result");
    let source: string;
    try {
      source = prepareScript(code);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      const { line } = (error as SyntaxError & { loc: { line: number } }).loc;
      const message = `SyntaxError: ${error.message.replace(/ \(\d+:\d+\)$/, "")}`;
      return { tasks: [], result: { error: withLine(message, code, line) } };
    }
    const isNew = !this.machine;
    this.machine ??= await (await import("./machine.js")).Machine.create(DRIVER);
    this.machine.restartClock();
    this.script = { code, openTasks: 0 };
    return this.step(this.script, (machine) => {
      if (isNew) machine.call("setState", machine.input(this.state));
      machine.call("begin");
      machine.call("watch", machine.evaluate(source, { topLevelAwait: true }));
    });
  }

  async settle(result: TaskResult): Promise<ScriptProgress> {
    if (!this.script) throw new Error("There is no open task to settle");
    this.script.openTasks--;
    return this.step(this.script, (machine) => machine.call("settle", machine.input(result)));
  }

  close(): void {
    this.machine = undefined;
    this.script = undefined;
  }

  private step(script: Script, act: (machine: Machine) => void): ScriptProgress {
    const tasks = this.machine ? this.advance(this.machine, script, act) : [];
    script.openTasks += tasks.length;
    if (script.openTasks > 0) return { tasks };
    this.script = undefined;
    return { tasks, result: script.result };
  }

  /** Runs the script as far as it can go, and gives the tasks that it started on the way. */
  private advance(machine: Machine, script: Script, act: (machine: Machine) => void): Json[] {
    let tasks: Json[] = [];
    let printed = "";
    const completion = machine.limited(() => {
      act(machine);
      machine.runPromiseJobs();
      tasks = machine.call("takeTasks");
      if (script.openTasks + tasks.length > 0) return undefined;
      printed = machine.call("printed");
      return machine.call<Completion | undefined>("completion") ?? STUCK;
    });
    if (!completion) return tasks;
    if ("value" in completion) {
      script.result = completion;
      return [];
    }
    const { code, message, line } = explain(completion, script.code, machine.isFull());
    const parts = [withLine(message, script.code, line)];
    if ("notJson" in completion && completion.notJson.problem.includes("Promise")) {
      parts.push("Use await, or await Promise.all(...) for a list.");
    }
    if (printed) parts.push(`Printed before that:\n${printed}`);
    if (machine.broken || code !== "code_error") {
      this.machine = undefined;
      parts.push("The sandbox was restarted, so the variables of all scripts so far are lost.");
    }
    script.result = { error: parts.join("\n") };
    return [];
  }
}

function withLine(message: string, code: string, line: number | undefined): string {
  if (line === undefined) return message;
  const text = code.split(/\r\n|\r|\n/)[line - 1] ?? "";
  return `${message}\n  at line ${line}: ${text.trim().slice(0, 200)}`;
}

export function openScript(state: Json): ScriptSession {
  return new Session(state);
}
