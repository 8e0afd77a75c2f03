import type { ParallelNode } from "../../language/definition.js";
import { Failure } from "../../language/errors.js";
import { quote } from "../../language/wording.js";
import { runConcurrently } from "../concurrency.js";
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

export function parallel(node: ParallelNode, compiler: Compiler): Behaviour {
  const branches = node.branches.map((branch) => compiler.block(branch));
  return async (frame) => {
    const scopes = await runConcurrently(
      branches.length,
      branches.length,
      frame.context,
      async (index, context) => {
        const scope = frame.state.fork();
        await (branches[index] as Step)(scope, context);
        return scope;
      },
    );
    checkDisjoint(scopes);
    for (const scope of scopes) scope.commit();
    return undefined;
  };
}
