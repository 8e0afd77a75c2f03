// A host module finds its files from the working folder, and its keys in `process.env`. One that needs
// another folder or other variables than this process has gets a process of its own.
import { fork } from "node:child_process";
import { DocketError, messageOf } from "../../base/errors.js";
import { mapValues } from "../../base/json.js";
import type { Environment } from "../../base/secrets.js";
import type { Definition } from "../../language/definition.js";
import { CallError } from "../../protocol/call-error.js";
import type { Host, Interpreter, Models, Tool } from "../../protocol/host.js";
import { requirementsOf } from "../../runtime/requirements.js";
import { Channel, type Envelope } from "./channel.js";
import type { ChildMethods, HostCall, HostOutline, ParentMethods } from "./methods.js";

const PROGRAM = new URL("../../../dist/cli/host-process/child.js", import.meta.url);

export interface ModulePlace {
  file: string;
  directory: string;
  environment: Environment;
}

type Callbacks = Record<string, (...args: unknown[]) => unknown>;

/** By place. Like an import, each serves all runs and lasts as long as the command. */
const processes = new Map<string, HostProcess>();

class HostProcess {
  readonly outline: Promise<HostOutline>;
  readonly #channel: Channel<ParentMethods, ChildMethods>;
  readonly #callbacks = new Map<number, Callbacks>();
  #calls = 0;

  constructor({ file, directory, environment }: ModulePlace, onEnd: () => void) {
    const child = fork(PROGRAM, {
      cwd: directory,
      env: environment,
      serialization: "advanced",
      // A program may be reading the command's own output.
      stdio: ["ignore", 2, 2, "ipc"],
    });
    this.#channel = new Channel((envelope) => child.send(envelope, () => {}), {
      callback: ({ id, name, args }) => this.#callbacks.get(id)?.[name]?.(...args),
    });
    const end = (): void => {
      onEnd();
      this.#channel.fail(new CallError("outcome_unknown", `The process of ${file} has ended.`));
    };
    child.on("message", (envelope: Envelope) => this.#channel.receive(envelope));
    child.on("error", end).on("close", end);
    this.outline = this.#channel.call("load", file).catch((error) => {
      onEnd();
      child.kill("SIGKILL");
      throw new DocketError("invalid_host", messageOf(error));
    });
  }

  async call(
    target: Pick<HostCall, "kind" | "name" | "args">,
    { signal, ...given }: { signal?: AbortSignal },
  ): Promise<never> {
    signal?.throwIfAborted();
    const id = ++this.#calls;
    const entries = Object.entries(given);
    const functions = entries.filter(([, value]) => typeof value === "function");
    const context = Object.fromEntries(entries.filter(([, value]) => typeof value !== "function"));
    const abort = () => this.#channel.call("abort", id).catch(() => {});
    this.#callbacks.set(id, Object.fromEntries(functions) as Callbacks);
    signal?.addEventListener("abort", abort);
    try {
      const callbacks = functions.map(([name]) => name);
      return (await this.#channel.call("call", { ...target, id, context, callbacks })) as never;
    } finally {
      this.#callbacks.delete(id);
      signal?.removeEventListener("abort", abort);
    }
  }

  /** `resolveModel` must answer at once, so it is asked beforehand about each model of the workflow. */
  async resolver(definition: Definition, models: Models): Promise<Host["resolveModel"]> {
    const resolved = new Map<string, string | undefined | Error>();
    for (const kind of ["agent", "judge"] as const) {
      for (const own of requirementsOf(definition)[kind].keys()) {
        const model = models[kind] ?? own;
        const asked = this.#channel.call("resolveModel", { kind, model });
        resolved.set(`${kind} ${model}`, await asked.catch((error: Error) => error));
      }
    }
    return (kind, model) => {
      const found = resolved.get(`${kind} ${model}`);
      if (found instanceof Error) throw found;
      return found ?? model;
    };
  }
}

function processFor(place: ModulePlace): HostProcess {
  const key = JSON.stringify(place);
  const found: HostProcess =
    processes.get(key) ??
    new HostProcess(place, () => processes.get(key) === found && processes.delete(key));
  processes.set(key, found);
  return found;
}

/** A host that passes each call on to the module's process. */
export async function hostInOwnProcess(
  place: ModulePlace,
  definition: Definition | undefined,
  models: Models,
): Promise<{ module: Host; environment: Environment }> {
  const first = processFor(place);
  const { functions, tools, interpreters, environment } = await first.outline;
  // A process that has died is replaced for the next call.
  async function call(kind: HostCall["kind"], context: object, name?: string, ...args: unknown[]) {
    const current = processFor(place);
    await current.outline;
    return current.call({ kind, name, args }, context);
  }
  const module: Host = {
    tools: mapValues(tools, ({ canRun, ...tool }, name) => {
      const run: Tool["run"] = (args, context) => call("tool", context, name, args);
      return (canRun ? { ...tool, run } : tool) as Tool;
    }),
    interpreters: Object.fromEntries(
      interpreters.map((name): [string, Interpreter] => [
        name,
        (script, context) => call("interpreter", context, name, script),
      ]),
    ),
  };
  for (const name of functions) {
    if (name === "checkFile") {
      module.checkFile = (kind, model, file, readFile) =>
        call(name, { readFile }, undefined, kind, model, file);
    } else if (name === "resolveModel") {
      module.resolveModel = definition && (await first.resolver(definition, models));
    } else {
      module[name] = (request: object) => call(name, request);
    }
  }
  return { module, environment };
}
