import { type FileReference, filesIn } from "../../base/file-reference.js";
import type { Json } from "../../base/json.js";
import type { AgentNode, Node } from "../../language/definition.js";
import type { ToolResult, Turn } from "../../protocol/host.js";
import type { Context } from "../frame.js";
import type { Scripts } from "../port.js";

/** What one agent has seen and said so far, and the sandbox of its `eval` tool. */
export class Session {
  /** Replaced and never changed, as requests hold on to it. */
  history: Turn[] = [];
  /** The model's latest reply, until something is said back to it. */
  unanswered?: Turn["reply"];
  script?: Scripts;
  #files: FileReference[] | undefined;

  constructor(readonly state: Json) {}

  answer(response: { results: ToolResult[] } | { feedback: string } | { state: Json }): void {
    this.history = [...this.history, { reply: this.unanswered as Turn["reply"], ...response }];
    this.unanswered = undefined;
    this.#files = undefined;
  }

  /** The files that the model has been shown, and not those that it only named itself. */
  files(): FileReference[] {
    this.#files ??= filesIn([this.state, this.history.map(({ reply: _, ...given }) => given)]);
    return this.#files;
  }

  close(): void {
    this.script?.close();
  }
}

/** The sessions of the `lifetime: workflow` agents in one loop or verify. */
export class KeptSessions {
  readonly #sessions = new Map<AgentNode, Session>();
  readonly #branches = new Map<Node[], KeptSessions>();

  /** The node's session, told of the new round's state. One that broke off starts afresh. */
  next(node: AgentNode, state: Json): Session {
    const kept = this.#sessions.get(node);
    if (kept?.unanswered && "value" in kept.unanswered) {
      kept.answer({ state });
      return kept;
    }
    kept?.close();
    const session = new Session(state);
    this.#sessions.set(node, session);
    return session;
  }

  /** The sessions in one branch of a parallel, which can be closed without the others. */
  within(branch: Node[]): KeptSessions {
    const sessions = this.#branches.get(branch) ?? new KeptSessions();
    this.#branches.set(branch, sessions);
    return sessions;
  }

  close(): void {
    for (const kept of [...this.#sessions.values(), ...this.#branches.values()]) kept.close();
    this.#sessions.clear();
  }
}

export async function withKeptSessions<T>(
  context: Context,
  work: (context: Context) => Promise<T>,
): Promise<T> {
  const sessions = new KeptSessions();
  try {
    return await work({ ...context, sessions });
  } finally {
    sessions.close();
  }
}
