// Servers echo keys in their errors, and a model can repeat one. None may reach a journal.
import { type Environment, redactor, valuesIn } from "../tools/environment.js";

const KEY_SHAPED = /\bsk-[\w*-]{8,}|(?<=Bearer )[\w.*~+/=-]{8,}/g;

/** An error's text without the values of `secrets`, or anything else that is shaped like a key. */
export function redactMessage(message: string, secrets: Environment): string {
  return redactor(valuesIn(secrets))(message).replace(KEY_SHAPED, "[key]");
}

/** Local servers are given words such as "anything" for a key, and those must survive in a reply. */
function isRealKey(secret = ""): boolean {
  return secret.length >= 8 && !/^[a-z]{1,12}$/i.test(secret);
}

/** Plain data without the keys among `secrets`. */
export function redact<T>(value: T, secrets: Environment): T {
  const keys = Object.entries(secrets).filter(([, secret]) => isRealKey(secret));
  if (keys.length === 0) return value;
  const hide = redactor(valuesIn(Object.fromEntries(keys)));
  return JSON.parse(JSON.stringify(value), (_, part) =>
    typeof part === "string" ? hide(part) : part,
  );
}

/** The variables whose names say that they hold a service's key. */
export function apiKeysIn(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => /API_?KEY$/i.test(name)));
}
