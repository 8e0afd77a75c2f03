// Models as other programs name them, without a provider.
import { getOwn } from "../base/json.js";

/** Claude Code's short names, each for the latest model of its family. */
const CLAUDE_FAMILIES = {
  haiku: "claude-haiku-5-5",
  sonnet: "claude-sonnet-5-5",
  opus: "claude-opus-5-5",
  fable: "claude-fable-5-2",
};

// With a colon, as in `gpt-oss:20b`, an id is Ollama's or Bedrock's.
const MAKERS: [provider: string, ids: RegExp][] = [
  ["anthropic", /^claude-[\w.-]+$/],
  ["openai", /^(gpt-\d|o\d)[\w.-]*$/],
  ["gemini", /^gemini-[\w.-]+$/],
];

/** `provider/model` for a name such as `sonnet` or `gpt-5`. Any other name stays as it is. */
export function withProvider(name: string): string {
  // Claude Code asks for a longer context with a suffix, which is no part of the model's id.
  const bare = name.replace(/\[1m\]$/i, "");
  const id = getOwn(CLAUDE_FAMILIES, bare.toLowerCase()) ?? bare;
  const [provider] = MAKERS.find(([, ids]) => ids.test(id)) ?? [];
  return provider ? `${provider}/${id}` : name;
}

/** What the `model` of a learned judge's replies starts with. */
export const LEARNED_PREFIX = "learned/";

export const isLearned = (model: string | undefined): boolean =>
  model?.startsWith(LEARNED_PREFIX) ?? false;
