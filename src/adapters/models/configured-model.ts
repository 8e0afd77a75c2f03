// One configured model for the life of a host: its connections, and what its server has taught us.
// The adapters are imported on first use, as every command with a host loads this file.
import type { Environment } from "../../base/secrets.js";
import { CallError } from "../../protocol/call-error.js";
import type { AgentReply, AgentRequest, JudgeReply, JudgeRequest } from "../../protocol/host.js";
import type { Chat } from "./chat.js";
import type { Candidate } from "./fallback.js";
import { withToolsCheck } from "./llama-server.js";
import { withoutTruncation } from "./ollama.js";
import type { Endpoint } from "./providers.js";
import type { RateLimit } from "./rate-limit.js";
import { createFetch, type Fetch, USUAL_SILENCE_MS } from "./transport.js";

/** For a request with no `timeout` on its node or its provider. */
const USUAL_TIMEOUT_MS = 30 * 60_000;
/** How OpenAI, or a gateway to it, says that Chat Completions will not do for a request. */
const NEEDS_RESPONSES = /v1\/responses|Responses API/i;

type Request = AgentRequest | JudgeRequest;

export class ConfiguredModel implements Candidate {
  failedAt = Number.NEGATIVE_INFINITY;
  readonly #chats = new Map<string, Promise<Chat>>();
  readonly #fetches = new Map<boolean, Fetch>();
  readonly #usesResponses: Record<"agent" | "judge", boolean>;

  constructor(
    readonly endpoint: Endpoint,
    private readonly limit: RateLimit,
    private readonly env: Environment,
  ) {
    this.#usesResponses = { agent: endpoint.agentsUseResponses, judge: false };
  }

  get isPaused(): boolean {
    return this.limit.isPaused;
  }

  async agent(request: AgentRequest): Promise<AgentReply> {
    const { takeTurn } = await import("./agent.js");
    return this.#withChat("agent", request, takeTurn);
  }

  async judge(request: JudgeRequest): Promise<JudgeReply> {
    if (this.endpoint.type !== "system-one") {
      return this.#withChat("judge", request, (await import("./chat-judge.js")).askChat);
    }
    const { askSystemOne } = await import("./system-one.js");
    const fetch = this.#fetch(this.#isPatient(request));
    return this.#send(request, (timed) => askSystemOne(this.endpoint, timed, fetch));
  }

  async #withChat<R extends Request, Reply>(
    kind: "agent" | "judge",
    request: R,
    ask: (chat: Chat, request: R) => Promise<Reply>,
  ): Promise<Reply> {
    const type = this.#usesResponses[kind] ? "openai-responses" : this.endpoint.type;
    const chat = await this.#chat(type, this.#isPatient(request));
    try {
      return await this.#send(request, (timed) => ask(chat, timed));
    } catch (error) {
      const isRejected = error instanceof CallError && error.code === "provider_error";
      if (type !== "openai" || !isRejected || !NEEDS_RESPONSES.test(error.message)) throw error;
      this.#usesResponses[kind] = true;
      return this.#withChat(kind, request, ask);
    }
  }

  /** Waits for the provider's rate limit, and then holds the request to its timeout. */
  #send<R extends Request, Reply>(request: R, ask: (request: R) => Promise<Reply>): Promise<Reply> {
    const { name, timeoutMs = request.timeoutMs ? undefined : USUAL_TIMEOUT_MS } = this.endpoint;
    return this.limit.run(request.signal, async () => {
      if (timeoutMs === undefined) return ask(request);
      const deadline = new AbortController();
      const timer = setTimeout(() => {
        const message = `${name} did not finish its reply within ${timeoutMs / 1000} s. Ask for less, or raise the provider's timeout.`;
        deadline.abort(new CallError("provider_unavailable", message));
      }, timeoutMs);
      try {
        return await ask({
          ...request,
          signal: AbortSignal.any([request.signal, deadline.signal]),
        });
      } finally {
        clearTimeout(timer);
      }
    });
  }

  #isPatient({ timeoutMs }: Request): boolean {
    return (this.endpoint.timeoutMs ?? timeoutMs ?? 0) > USUAL_SILENCE_MS;
  }

  #fetch(isPatient: boolean): Fetch {
    const known = this.#fetches.get(isPatient);
    if (known) return known;
    const base = createFetch(this.env, isPatient);
    const noted: Fetch = (input, init) => {
      this.limit.noteSending();
      return base(input, init);
    };
    const { isOllama, type } = this.endpoint;
    const guard = isOllama && type === "openai-compatible" ? withoutTruncation : withToolsCheck;
    const fetch = guard(noted, this.endpoint);
    this.#fetches.set(isPatient, fetch);
    return fetch;
  }

  #chat(type: Endpoint["type"], isPatient: boolean): Promise<Chat> {
    const key = `${type} ${isPatient}`;
    const chat = this.#chats.get(key) ?? this.#connect(type, isPatient);
    this.#chats.set(key, chat);
    return chat;
  }

  async #connect(type: Endpoint["type"], isPatient: boolean): Promise<Chat> {
    const { connect } = await import("./connect.js");
    return connect({ ...this.endpoint, type }, this.#fetch(isPatient));
  }
}
