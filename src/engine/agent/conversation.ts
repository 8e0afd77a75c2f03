// The agent loop. One call is one model turn; the engine, not the model, runs the tools.

import { Failure } from "../../base/errors.js";
import type { Json, JsonSchema } from "../../base/json.js";
import { plural } from "../../base/wording.js";
import { delegateOf } from "../../language/agents.js";
import { DEFAULTS } from "../../language/definition.js";
import { partAddress, prefixInside } from "../../protocol/addresses.js";
import type { AgentCall } from "../../protocol/calls.js";
import type { Turn } from "../../protocol/host.js";
import { misfit } from "../../schema/fit.js";
import type { Context, Frame } from "../frame.js";
import type { Role } from "./role.js";
import { Session } from "./session.js";
import type { Task } from "./tasks.js";
import { Toolbox } from "./toolbox.js";

const TEXT: JsonSchema = { type: "string" };

/** A session for the length of one node or task, which is what the role's limits apply to. */
export class Conversation {
  readonly #toolbox: Toolbox;
  #turns = 0;

  constructor(
    private readonly frame: Frame,
    private readonly role: Role,
    readonly session: Session,
    private readonly address: string,
    private readonly context: Context,
  ) {
    this.#toolbox = new Toolbox(frame, role, session, context, (task, at) =>
      this.#delegate(task, at),
    );
  }

  /** Takes turns until the model submits a value that fits. */
  async submit(): Promise<Json> {
    const { maxTurns, out = TEXT } = this.role;
    let repairs = 0;
    while (this.#turns < maxTurns) {
      const address = partAddress(this.address, "turn", this.#turns++);
      const isLastTurn = this.#turns === maxTurns;
      const reply = await this.#takeTurn(
        address,
        isLastTurn || repairs === DEFAULTS.repairs ? out : undefined,
      );
      this.session.unanswered = reply;
      if ("toolCalls" in reply) {
        // No turn is left to read the results, so the tools do not run.
        if (isLastTurn) break;
        this.session.answer({ results: await this.#toolbox.run(reply.toolCalls, address) });
        continue;
      }
      const problem = misfit(out, reply.value, "Your answer");
      if (!problem) return reply.value;
      repairs++;
      this.session.answer({ feedback: `${problem} Submit it again, corrected.` });
    }
    throw new Failure(
      "max_turns",
      `The agent did not finish in ${plural(maxTurns, "turn")} (maxTurns).`,
    );
  }

  async #takeTurn(address: string, demands: JsonSchema | undefined): Promise<Turn["reply"]> {
    const { label, agent, instructions, out, delegated } = this.role;
    const { state, history } = this.session;
    const model = this.context.port.models.agent ?? this.role.model;
    const request: AgentCall["request"] = {
      instructions,
      state,
      tools: this.#toolbox.definitions(),
      history,
    };
    if (model !== undefined) request.model = model;
    if (agent !== undefined) request.agent = agent;
    if (out !== undefined) request.out = out;
    const details: Partial<AgentCall> = { address, label };
    if (demands !== undefined) details.demands = demands;
    if (delegated) details.delegated = true;
    const reply = await this.frame.call("agent", request, details, this.context);
    // The model's name and usage stay out of the history, or no later request could be reused.
    const said = "toolCalls" in reply ? { toolCalls: reply.toolCalls } : { value: reply.value };
    return reply.memo === undefined ? said : { ...said, memo: reply.memo };
  }

  async #delegate(task: Task, address: string): Promise<Json> {
    const { agent, description, responseSchema, files } = task;
    const session = new Session({ task: description, ...(files.length > 0 && { files }) });
    const { approval } = this.role;
    const role: Role = { ...delegateOf(agent), out: responseSchema, approval, delegated: true };
    try {
      return await new Conversation(this.frame, role, session, prefixInside(address) + agent.name, {
        ...this.context,
        caught: true,
      }).submit();
    } finally {
      session.close();
    }
  }
}
