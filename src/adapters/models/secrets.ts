// Servers echo keys in their errors, and a model can repeat one. None may reach a journal.
import { type Hidden, redactor } from "../tools/environment.js";

const KEY_SHAPED = /\bsk-[\w*-]{8,}|(?<=Bearer )[\w.*~+/=-]{8,}/g;

/** An error's text without the secrets, or anything else that is shaped like a key. */
export function redactMessage(message: string, secrets: Hidden): string {
  return redactor(secrets)(message).replace(KEY_SHAPED, "[key]");
}

/** Local servers are given words such as "anything" for a key, and those must survive in a reply. */
function isRealKey(secret: string): boolean {
  return secret.length >= 8 && !/^[a-z]{1,12}$/i.test(secret);
}

/** Plain data without the keys among the secrets. */
export function redact<T>(value: T, secrets: Hidden): T {
  const keys = new Map([...secrets].filter(([secret]) => isRealKey(secret)));
  if (keys.size === 0) return value;
  const hide = redactor(keys);
  return JSON.parse(JSON.stringify(value ?? null), (_, part) =>
    typeof part === "string" ? hide(part) : part,
  );
}
