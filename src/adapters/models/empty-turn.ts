// A model that ends its turn with no text after its tools have answered.
import { CallError } from "../../protocol/call-error.js";
import { addSpent, nothingSpent, type TokenUsage } from "../../protocol/usage.js";
import { type Chat, type ChatRequest, type ChatResponse, complete } from "./chat.js";
import { PROMPT_AGAIN, userMessage } from "./conversation.js";

/** Both requests were paid for. */
function addedUp(first: TokenUsage = {}, second: TokenUsage = {}): TokenUsage {
  const total = nothingSpent();
  addSpent(total, first);
  addSpent(total, second);
  const { costUsd, ...counts } = total;
  return costUsd === null ? counts : total;
}

/** A model may take its tools' results for the end of its turn. It is then asked once more. */
export async function completeTurn(
  chat: Chat,
  request: ChatRequest,
): Promise<ChatResponse & { promptedAgain?: true }> {
  let wasted: TokenUsage | undefined;
  try {
    return await complete(chat, request);
  } catch (error) {
    const isEmpty = error instanceof CallError && error.code === "empty_reply";
    if (!isEmpty || !error.options.usage || request.prompt.at(-1)?.role !== "tool") throw error;
    wasted = error.options.usage;
  }
  try {
    const response = await complete(chat, {
      ...request,
      prompt: [...request.prompt, userMessage(PROMPT_AGAIN)],
    });
    const details = { ...response.details, usage: addedUp(wasted, response.details.usage) };
    return { ...response, details, promptedAgain: true };
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    const { code, message, options } = error;
    throw new CallError(code, message, {
      ...options,
      usage: options.usage ? addedUp(wasted, options.usage) : wasted,
    });
  }
}
