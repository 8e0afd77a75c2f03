// Makes 10,000 runs, and prints how many bytes the process holds after each 500.
import { openStore, parse, run } from "docket";

const [mode] = process.argv.slice(2);

/** With another `n`, its code, condition, template and schema all differ. */
const document = (n) => ({
  version: 1,
  name: `flow-${n}`,
  steps: [
    { node: "code", label: "sum", code: `s => s.id + ${n}` },
    {
      node: "agent",
      label: "write",
      when: `sum >= ${n}`,
      instructions: "Write.",
      state: { text: `${n}: {text}` },
      out: { type: "string", minLength: 1, description: `Draft ${n}` },
      timeout: "1h",
    },
    { node: "tool", label: "send", tool: "send", args: { text: "{write}" } },
  ],
});

const options = {
  host: { agent: async ({ state }) => ({ value: state.text }), tools: { send: { run: () => 1 } } },
  store: mode === "store" ? openStore("journal") : undefined,
  // A server gives every run the same signal.
  signal: new AbortController().signal,
  onEvent() {},
};
const shared = await parse(document(0));

async function runOnce(id) {
  const workflow = mode === "distinct" ? await parse(document(id)) : shared;
  const { status, error } = await run(workflow, { id, text: String(id).padEnd(2000) }, options);
  if (status !== "complete") throw new Error(error.message);
}

const held = [];
for (let id = 0; id < 10_000; id += 20) {
  await Promise.all(Array.from({ length: 20 }, (_, index) => runOnce(id + index)));
  if ((id + 20) % 500 > 0) continue;
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  held.push(heapUsed + external);
}
console.log(JSON.stringify(held));
