import { onTestFinished } from "vitest";
import { openStore, parse, resume, run } from "../../src/index.js";
import { folder } from "../support/cli.js";
import { document } from "../support/workflows.js";

export const askNode = (label, fields = {}) => ({
  node: "ask",
  label,
  question: "Well?",
  out: { type: "boolean" },
  ...fields,
});

export const toolNode = (label, fields = {}) => ({ node: "tool", label, tool: "pay", ...fields });

export const mapNode = (label, items, body, fields = {}) => ({
  node: "map",
  label,
  items,
  body,
  ...fields,
});

/** A store for one test, and a host whose calls are listed in `calls` by address. */
export function journaled({ agent = () => ({ value: "ok" }), tools = {}, ...rest } = {}) {
  const store = openStore(folder());
  onTestFinished(() => store.close());
  const calls = [];
  const host = {
    ...rest,
    async agent(request) {
      calls.push(request.address);
      return agent(request);
    },
    tools: Object.fromEntries(
      Object.entries(tools).map(([name, tool]) => [
        name,
        {
          ...tool,
          run(args, context) {
            calls.push(context.address);
            return tool.run(args, context);
          },
        },
      ]),
    ),
  };
  return {
    store,
    host,
    calls,
    async run(steps, { input = {}, rest = {}, ...options } = {}) {
      const workflow = await parse(document(steps, rest));
      return run(workflow, input, { host, store, runId: "r", ...options });
    },
    resume: (options = {}, runId = "r") => resume(runId, { host, store, ...options }),
  };
}
