import { milliseconds } from "../../base/duration.js";
import { Failure } from "../../base/errors.js";
import { plural } from "../../base/wording.js";
import { compileCondition } from "../../language/condition.js";
import type { LoopNode } from "../../language/definition.js";
import { indexAddress } from "../../protocol/addresses.js";
import { withKeptSessions } from "../agent/session.js";
import { type Behaviour, type Compiler, type Context, type Frame, inside } from "../frame.js";

export function loop(node: LoopNode, compiler: Compiler): Behaviour {
  const body = compiler.block(node.body);
  const until = compileCondition(node.until);
  const ms = node.every === undefined ? 0 : milliseconds(node.every);

  async function runRound(frame: Frame, context: Context, round: number): Promise<boolean> {
    const state =
      node.indexAs === undefined ? frame.state : frame.state.fork([node.indexAs, round]);
    try {
      await body(state, inside(context, indexAddress(frame.address, round)));
      return until(state);
    } finally {
      // The scope only hides the index: as in any block, what was written stays written.
      if (state !== frame.state) state.commit();
    }
  }

  function exhausted(frame: Frame): void {
    if (node.onExhausted === "continue") return;
    const message = `\`${node.until}\` still does not hold after ${plural(node.maxIters, "round")} (maxIters).`;
    if (node.onExhausted === "escalate") frame.escalate(message, "loop_exhausted");
    throw new Failure("loop_exhausted", message);
  }

  return (frame) =>
    withKeptSessions(frame.context, async (context) => {
      for (let round = 0; ; round++) {
        const done = await runRound(frame, context, round);
        frame.emit({ type: "loop.round", round, done });
        const rounds = round + 1;
        if (done || rounds === node.maxIters) {
          if (!done) exhausted(frame);
          return frame.keep({ rounds, exhausted: !done });
        }
        await context.port.wait({ address: frame.address, round, ms }, context.cancellation);
        context.cancellation.throwIfCancelled();
        if (ms > 0) frame.emit({ type: "loop.waited", round });
      }
    });
}
