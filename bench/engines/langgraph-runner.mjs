// What LangGraph's two APIs share. In memory there is no checkpointer at all, which is fastest.
import { randomUUID } from "node:crypto";
import { join } from "node:path";

export async function openCheckpointer(directory) {
  if (!directory) return undefined;
  const { SqliteSaver } = await import("@langchain/langgraph-checkpoint-sqlite");
  const checkpointer = SqliteSaver.fromConnString(join(directory, "langgraph.db"));
  // The first read creates the tables.
  await checkpointer.getTuple({ configurable: { thread_id: "none" } });
  return checkpointer;
}

/** Leaves `durability` at its default, "async", under which no step waits for a checkpoint. */
export function invoke(graph, input, options) {
  return graph.invoke(input, { configurable: { thread_id: randomUUID() }, ...options });
}
