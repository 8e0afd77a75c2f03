// Runs the tools that a model asks for. Whatever goes wrong with one goes back to the model.

import { Failure } from "../../base/errors.js";
import { filesIn } from "../../base/file-reference.js";
import { isObject, type Json, sameJson, toText } from "../../base/json.js";
import { LIMITS } from "../../base/limits.js";
import { listOf, plural, quote } from "../../base/wording.js";
import {
  EVAL_TOOL,
  expandTools,
  isHostTool,
  mayBeSameTool,
  TASK_TOOL,
} from "../../language/agents.js";
import { approvalAddress, partAddress } from "../../protocol/addresses.js";
import type { ToolCall, ToolDefinition, ToolResult } from "../../protocol/host.js";
import type { TaskResult } from "../../protocol/sandbox.js";
import { misfit } from "../../schema/fit.js";
import type { Context, Frame } from "../frame.js";
import { isCatchable } from "../stops.js";
import { askApproval, refusalOf, withEdits } from "./approval.js";
import type { Role } from "./role.js";
import { evalDefinition, runScript } from "./script.js";
import type { Session } from "./session.js";
import { type Delegate, Tasks, taskDefinition } from "./tasks.js";

function capped(result: TaskResult): TaskResult {
  const text = "error" in result ? result.error : toText(result.value);
  if (text.length <= LIMITS.toolResultLength) return result;
  // Never half of a surrogate pair, which providers refuse.
  const shown = text.slice(0, LIMITS.toolResultLength).replace(/[\uD800-\uDBFF]$/, "");
  const cut = `${shown}\n[Truncated: only the first ${shown.length} of ${text.length} characters are shown.]`;
  if ("error" in result) return { error: cut };
  const files = filesIn(result.value);
  return { value: files.length > 0 ? { text: cut, files } : cut };
}

export class Toolbox {
  #definitions: ToolDefinition[];
  readonly #tasks: Tasks;
  #calls = 0;

  constructor(
    private readonly frame: Frame,
    private readonly role: Role,
    private readonly session: Session,
    private readonly context: Context,
    delegate: Delegate,
  ) {
    this.#tasks = new Tasks(role, session, context.port.serial, delegate);
    this.#definitions = expandTools(role, () => context.port.toolNames?.() ?? []).map((name) => {
      if (name === TASK_TOOL) return taskDefinition(role, session);
      return name === EVAL_TOOL ? evalDefinition(role) : context.port.describeTool(name);
    });
  }

  /** For the next turn. `task` changes once a tool has given the session its first file. */
  definitions(): ToolDefinition[] {
    const { role, session } = this;
    if (role.delegates.length > 0 && session.files().length > 0) {
      this.#definitions = this.#definitions.map((tool) =>
        tool.name === TASK_TOOL ? taskDefinition(role, session) : tool,
      );
    }
    return this.#definitions;
  }

  /** Runs one turn's calls in order, except that all its tasks run together, in the first one's place. */
  async run(calls: ToolCall[], turn: string): Promise<ToolResult[]> {
    const { maxToolCalls } = this.role;
    this.#calls += calls.length;
    if (this.#calls > maxToolCalls) {
      throw new Failure(
        "max_tool_calls",
        `The agent asked for more than ${plural(maxToolCalls, "tool call")} (maxToolCalls).`,
      );
    }
    const results: ToolResult[] = [];
    const runAt = async (index: number): Promise<void> => {
      const call = calls[index] as ToolCall;
      results[index] = {
        id: call.id,
        name: call.name,
        ...capped(await this.#runOne(call, partAddress(turn, "tool", index))),
      };
    };
    const tasks = calls.flatMap(({ name }, index) => (name === TASK_TOOL ? [index] : []));
    for (const [index, { name }] of calls.entries()) {
      if (name !== TASK_TOOL) await runAt(index);
      else if (index === tasks[0]) await Tasks.finish(tasks.map(runAt));
    }
    return results;
  }

  async #runOne(call: ToolCall, address: string): Promise<TaskResult> {
    const { name, args } = call;
    const problem = this.#problemWith(call, address);
    if (problem) return this.#handled(call, { error: problem }, address);
    if (this.#needsApproval(name)) return this.#runIfApproved(call, address);
    if (name === TASK_TOOL)
      return this.#handled(call, await this.#tasks.start(args, address), address);
    if (name === EVAL_TOOL)
      return this.#handled(call, await this.#evaluate(args, address), address);
    return this.#callHost(name, args, address);
  }

  #needsApproval(name: string): boolean {
    const { approval } = this.role;
    // A pattern also covers the short names of the tools that it stands for.
    const matched = expandTools(approval, () => this.context.port.toolNames?.() ?? []);
    return [...approval.tools, ...matched].some((tool) => mayBeSameTool(tool, name));
  }

  async #runIfApproved(call: ToolCall, address: string): Promise<TaskResult> {
    const { frame, role, context } = this;
    const tool = this.#definitions.find(({ name }) => name === call.name) ?? { name: call.name };
    const verdict = await askApproval({ tool, args: call.args, address }, role, frame, context);
    if (!verdict?.approved) return this.#handled(call, { error: refusalOf(verdict) }, address);
    const { args = call.args } = verdict;
    const edited = { ...call, args };
    const problem = verdict.args && this.#problemWithEdit(tool, args, address);
    let result: TaskResult;
    if (problem) result = this.#handled(edited, { error: problem }, address);
    else if (call.name === EVAL_TOOL)
      result = this.#handled(edited, await this.#evaluate(args, address), address);
    else result = await this.#callHost(call.name, args, address);
    return sameJson(args, call.args) ? result : withEdits(result, verdict);
  }

  /** An edit fitted the tool as it was when the person was asked, which a deploy may have changed. */
  #problemWithEdit(tool: ToolDefinition, args: Json, address: string): string | undefined {
    const earlier =
      isHostTool(tool.name) && this.context.port.earlierCheck?.({ address, caught: true });
    if (earlier) return earlier.problem;
    return misfit(tool.parameters, args, `The call of ${quote(tool.name)}`);
  }

  /** Reports a call that no tool of the host served. */
  #handled({ name, args }: ToolCall, result: TaskResult, address: string): TaskResult {
    this.frame.emit({ type: "tool.handled", name, args, ...result }, address);
    return result;
  }

  #problemWith({ name, args }: ToolCall, address: string): string | undefined {
    const checkAt = (address: string) =>
      this.context.port.earlierCheck?.({ address, caught: true });
    // Only calls that passed are ever put to a person.
    if (this.#needsApproval(name) && checkAt(approvalAddress(address))) return undefined;
    const definition = this.#definitions.find((tool) => tool.name === name);
    // A deploy may have changed a tool's parameters, or which tools a pattern stands for.
    const earlier = (isHostTool(name) || !definition) && checkAt(address);
    if (earlier) return earlier.problem;
    if (!definition) {
      const available =
        listOf(
          this.#definitions.map((tool) => quote(tool.name)),
          "and",
        ) || "none";
      return `The tool ${quote(name)} is not available. Your tools: ${available}.`;
    }
    if (!isObject(args))
      return `The arguments must be a valid JSON object, but were ${quote(args)}.`;
    return misfit(definition.parameters, args, `The call of ${quote(name)}`);
  }

  #evaluate(args: Json, address: string): Promise<TaskResult> {
    const { code } = args as { code: string };
    this.session.script ??= this.context.port.openScript(this.session.state);
    return runScript(this.session.script, code, this.#tasks, address, this.context.cancellation);
  }

  async #callHost(tool: string, args: Json, address: string): Promise<TaskResult> {
    try {
      const details = { address, label: this.role.label, caught: true };
      const reply = await this.frame.call("tool", { tool, args }, details, this.context);
      return { value: reply.shown ?? reply.value };
    } catch (thrown) {
      if (!isCatchable(thrown)) throw thrown;
      return { error: thrown.message };
    }
  }
}
