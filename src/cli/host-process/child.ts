// The program of a host module's own process.
import { mapValues } from "../../base/json.js";
import type { Host } from "../../protocol/host.js";
import { ToolUsage } from "../../runtime/tool-usage.js";
import { importHost } from "../import-host.js";
import { adoptWarnings } from "../output.js";
import { Channel, type Envelope } from "./channel.js";
import type { ChildMethods, HostCall, HostOutline, ParentMethods } from "./methods.js";

const FUNCTIONS = ["judge", "agent", "resolveModel", "checkFile"] as const;

let host: Host = {};
const controllers = new Map<number, AbortController>();

async function load(file: string): Promise<HostOutline> {
  host = await importHost(file);
  return {
    functions: FUNCTIONS.filter((name) => typeof host[name] === "function"),
    tools: mapValues(host.tools ?? {}, (tool) => ({
      description: tool?.description,
      parameters: tool?.parameters,
      repeatable: tool?.repeatable,
      canRun: typeof tool?.run === "function",
    })),
    interpreters: Object.keys(host.interpreters ?? {}),
    environment: { ...process.env },
  };
}

function invoke({ kind, name = "", args }: HostCall, context: Record<string, unknown>): unknown {
  if (kind === "tool") return host.tools?.[name]?.run(args[0], context as never);
  if (kind === "interpreter")
    return host.interpreters?.[name]?.(args[0] as never, context as never);
  if (kind !== "checkFile") return host[kind]?.(context as never);
  const [modelKind, model, file] = args as never[];
  return host.checkFile?.(
    modelKind as never,
    model ?? undefined,
    file as never,
    context.readFile as never,
  );
}

async function call(given: HostCall): Promise<unknown> {
  const { id, callbacks } = given;
  const controller = new AbortController();
  controllers.set(id, controller);
  const context: Record<string, unknown> = { ...given.context, signal: controller.signal };
  // Only `readFile` gives a value. What the others report must arrive before the call's end does.
  let reported: Promise<unknown> = Promise.resolve();
  for (const name of callbacks) {
    context[name] = (...args: unknown[]) => {
      const send = () => channel.call("callback", { id, name, args });
      if (name === "readFile") return send();
      // Bad usage must throw here, before the tool goes on to its side effect.
      if (name === "addUsage") new ToolUsage().add(args[0]);
      reported = reported.then(send);
      reported.catch(() => {});
      return undefined;
    };
  }
  try {
    return await invoke(given, context);
  } finally {
    controllers.delete(id);
    await reported;
  }
}

const channel: Channel<ChildMethods, ParentMethods> = new Channel(
  (envelope) => process.send?.(envelope, undefined, undefined, () => {}),
  {
    load,
    resolveModel: ({ kind, model }) => host.resolveModel?.(kind, model),
    call,
    abort: (id) => controllers.get(id)?.abort(),
  },
);

adoptWarnings();
process.on("message", (envelope: Envelope) => channel.receive(envelope));
process.on("disconnect", () => process.exit());
// A terminal or a service manager signals this process too, but the command decides what stops.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
