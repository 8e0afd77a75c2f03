import type { Json } from "../../base/json.js";
import { agentOf, approvalOf } from "../../language/agents.js";
import type { AgentNode } from "../../language/definition.js";
import { compileProjection } from "../../language/template.js";
import { partAddress, prefixInside } from "../../protocol/addresses.js";
import { Conversation } from "../agent/conversation.js";
import { Session, withKeptSessions } from "../agent/session.js";
import type { Behaviour, Compiler, Frame } from "../frame.js";
import { compileReview, type RunRound } from "../review.js";
import { schemaOf } from "../schema.js";

function rejection(reasons: string[]): string {
  const list = reasons.map((reason) => `- ${reason}`).join("\n");
  return `A review rejected your answer. Submit a new one that settles each point below. Where a point is a question, the answer to it must become yes.\n${list}`;
}

function submitUntilAccepted(
  frame: Frame,
  conversation: Conversation,
  review: RunRound,
  key: string,
): Promise<Json> {
  return withKeptSessions(frame.context, async (outer) => {
    // The review throws when the last round is rejected.
    for (let number = 0; ; number++) {
      const candidate = await conversation.submit();
      const state = frame.state.fork();
      state.set(key, candidate);
      const context = {
        ...outer,
        prefix: prefixInside(partAddress(frame.address, "review", number)),
      };
      const reasons = await review(frame, { number, state, context });
      if (!reasons) {
        // What the checks wrote is kept. The candidate is written later, as the node's value.
        state.writes.delete(key);
        state.commit();
        return candidate;
      }
      conversation.session.answer({ feedback: rejection(reasons) });
    }
  });
}

export function agent(node: AgentNode, compiler: Compiler): Behaviour {
  const role = {
    ...agentOf(node, compiler.definition),
    out: schemaOf(node.out, compiler),
    approval: approvalOf(node),
  };
  const show = compileProjection(node.state);
  const review = node.verify && compileReview(node.verify, compiler);

  return async (frame) => {
    const kept = role.lifetime === "workflow" ? frame.context.sessions : undefined;
    const shown = show(frame.state);
    const session = kept ? kept.next(node, shown) : new Session(shown);
    const conversation = new Conversation(frame, role, session, frame.address, frame.context);
    try {
      const value = review
        ? submitUntilAccepted(frame, conversation, review, node.as ?? node.label)
        : conversation.submit();
      return frame.keep(await value);
    } finally {
      if (!kept) session.close();
    }
  };
}
