import { DEFAULTS, type VerifyNode } from "../../language/definition.js";
import { indexAddress, prefixInside } from "../../protocol/addresses.js";
import { withKeptSessions } from "../agent/session.js";
import type { Behaviour, Compiler } from "../frame.js";
import { compileReview, withFeedback } from "../review.js";

export function verify(node: VerifyNode, compiler: Compiler): Behaviour {
  const { feedbackAs = DEFAULTS.feedbackAs } = node;
  const body = compiler.block(node.body);
  const review = compileReview(node, compiler, feedbackAs);
  return (frame) =>
    withKeptSessions(frame.context, async (outer) => {
      let next = frame.state.fork([feedbackAs, null]);
      // The review throws when the last round is rejected.
      for (let number = 0; ; number++) {
        const state = next;
        const context = { ...outer, prefix: prefixInside(indexAddress(frame.address, number)) };
        const reasons = await review(frame, {
          number,
          state,
          context,
          produce: () => body(state, context),
        });
        if (!reasons) {
          state.commit();
          return undefined;
        }
        next = withFeedback(frame.state, feedbackAs, reasons, state);
      }
    });
}
