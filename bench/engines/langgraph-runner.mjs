// What LangGraph's two APIs share. In memory there is no checkpointer at all, which is fastest.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Command } from "@langchain/langgraph";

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

/** Runs until every item has interrupted with its index, and gives a function that answers one. */
export async function startAsking(graph, input) {
  const options = { configurable: { thread_id: randomUUID() } };
  const { __interrupt__: open } = await graph.invoke(input, options);
  const ids = new Map(open.map(({ id, value }) => [value, id]));
  return (index, n) => graph.invoke(new Command({ resume: { [ids.get(index)]: n } }), options);
}
