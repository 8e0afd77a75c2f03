import { Failure } from "../../base/errors.js";
import { quote } from "../../base/wording.js";
import type { Node, ParallelNode } from "../../language/definition.js";
import { innerNodes, withInner } from "../../language/nodes.js";
import { runConcurrently, stopFor } from "../concurrency.js";
import type { Behaviour, Compiler, Step } from "../frame.js";
import type { State } from "../state.js";

function checkDisjoint(scopes: readonly State[]): void {
  const writers = new Map<string, number>();
  for (const [index, scope] of scopes.entries()) {
    for (const key of scope.writes.keys()) {
      if (writers.has(key)) {
        throw new Failure(
          "write_conflict",
          `Branches ${writers.get(key)} and ${index} both write ${quote(key)}.`,
        );
      }
      writers.set(key, index);
    }
  }
}

/** A parallel adds nothing to the addresses inside it, so each of them starts with one of these. */
const labelsInside = (node: Node): string[] =>
  innerNodes(node)
    .flatMap(withInner)
    .map(({ label }) => label);

export function parallel(node: ParallelNode, compiler: Compiler): Behaviour {
  const branches = node.branches.map((branch) => compiler.block(branch));
  return async (frame) => {
    const scopes = branches.map(() => frame.state.fork());
    const sessions = node.branches.map((branch) => frame.context.sessions?.within(branch));
    const finished = branches.map(() => false);
    try {
      await runConcurrently(
        branches.length,
        branches.length,
        frame.context,
        async (index, lane) => {
          const context = { ...lane, sessions: sessions[index] };
          await (branches[index] as Step)(scopes[index] as State, context);
          finished[index] = true;
        },
      );
    } catch (thrown) {
      // How far the later branches got is a matter of timing, so no later round may build on it.
      for (const kept of sessions.slice(finished.indexOf(false) + 1)) kept?.close();
      const { port, prefix } = frame.context;
      if (!port.abandon) throw thrown;
      throw await stopFor(
        thrown,
        port,
        labelsInside(node).map((label) => prefix + label),
      );
    }
    checkDisjoint(scopes);
    for (const scope of scopes) scope.commit();
    return undefined;
  };
}
