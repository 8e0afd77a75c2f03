// LangGraph's functional API: each step is a task, and the control flow is plain JavaScript.
import { entrypoint, task } from "@langchain/langgraph";
import { invoke, openCheckpointer } from "./langgraph-runner.mjs";
import { mapLimited } from "./map-limited.mjs";

async function runner(directory, body) {
  const checkpointer = await openCheckpointer(directory);
  const workflow = entrypoint({ name: "workflow", checkpointer }, body);
  return (input) => invoke(workflow, input);
}

export function chain({ steps, call, directory }) {
  const step = task("step", call);
  return runner(directory, async ({ n, documents }) => {
    for (let done = 0; done < steps; done++) n = await step(n);
    return { n, documents: documents.length };
  });
}

export function fanOut({ concurrency, call, directory }) {
  const step = task("step", call);
  return runner(directory, ({ items }) => mapLimited(items, concurrency, step));
}

export async function vendorReview({ directory }) {
  const { review, STEPS } = await import("../vendor-review/steps.mjs");
  const tasks = Object.fromEntries(
    Object.entries(STEPS).map(([name, step]) => [name, task(name, step)]),
  );
  return runner(directory, (input) => review(tasks, input));
}
