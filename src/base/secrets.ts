// Keeping keys out of errors, replies and results, and so out of journals and recordings.

export type Environment = Record<string, string | undefined>;

/** Each value to hide, and what to show in its place. */
export type Hidden = Map<string, string>;

/** Shorter values, such as the `1` of `DEBUG=1`, are no secret and occur in any text. */
const SHORTEST_HIDDEN = 4;
/** Local servers take stand-ins such as `ollama`, which must not be cut out of results. */
const SHORTEST_KEY = 8;

export function namesKey(name: string): boolean {
  return /(^|[_-])((API_?)?KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?|PAT|AUTHORIZATION)(_?\d+)?$/i.test(
    name,
  );
}

/** The values of the variables or headers whose names say that they hold keys. */
export function keysIn(variables: Environment): Hidden {
  const keys: Hidden = new Map();
  for (const [name, value = ""] of Object.entries(variables)) {
    const key = value.replace(/^(Bearer|Basic) /i, "").trim();
    if (namesKey(name) && key.length >= SHORTEST_KEY) keys.set(key, `\${${name}}`);
  }
  return keys;
}

export function valuesIn(variables: Environment): Hidden {
  return new Map(
    Object.entries(variables).map(([name, value = ""]) => [value.trim(), `\${${name}}`]),
  );
}

/** A function that takes the hidden values out of a text, also as a URL or JSON would spell them. */
export function redactor(...sets: Hidden[]): (text: string) => string {
  const spellings: Hidden = new Map();
  for (const [value, shown] of sets.flatMap((set) => [...set])) {
    if (value.length < SHORTEST_HIDDEN) continue;
    for (const spelling of [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)]) {
      spellings.set(spelling, shown);
    }
  }
  const longestFirst = [...spellings].sort(([a], [b]) => b.length - a.length);
  return (text) =>
    longestFirst.reduce((left, [value, shown]) => left.replaceAll(value, () => shown), text);
}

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
