// Keeping keys out of errors, replies and results, and so out of journals and recordings.
import { isObject } from "./json.js";
import { holdsKey, isCommonText } from "./key-names.js";

export type Environment = Record<string, string | undefined>;

/** Each value to hide, and what to show in its place. */
export type Hidden = Map<string, string>;

/** Shorter values, such as the `1` of `DEBUG=1`, are no secret and occur in any text. */
const SHORTEST_HIDDEN = 4;
/** Local servers take stand-ins such as `ollama`, which must not be cut out of results. */
const SHORTEST_KEY = 8;

/** The values of the variables or headers that hold keys. */
export function keysIn(variables: Environment): Hidden {
  const keys: Hidden = new Map();
  for (const [name, value = ""] of Object.entries(variables)) {
    const key = value.replace(/^(Bearer|Basic) /i, "").trim();
    if (key.length >= SHORTEST_KEY && holdsKey(name, key)) keys.set(key, `\${${name}}`);
  }
  return keys;
}

export function valuesIn(variables: Environment): Hidden {
  return new Map(
    Object.entries(variables).map(([name, value = ""]) => [value.trim(), `\${${name}}`]),
  );
}

/** Each value as it is and as a URL or JSON would spell it, the longest first. */
function spellingsOf(sets: Hidden[]): [spelling: string, shown: string][] {
  const spellings: Hidden = new Map();
  for (const [value, shown] of sets.flatMap((set) => [...set])) {
    if (value.length < SHORTEST_HIDDEN) continue;
    for (const spelling of [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)]) {
      spellings.set(spelling, shown);
    }
  }
  return [...spellings].sort(([a], [b]) => b.length - a.length);
}

/** Takes every hidden value out of a text. For replies and results, use `contentRedactor`. */
export function redactor(...sets: Hidden[]): (text: string) => string {
  const spellings = spellingsOf(sets);
  return (text) =>
    spellings.reduce((left, [value, shown]) => left.replaceAll(value, () => shown), text);
}

const KEY_SHAPED = /\bsk-[\w*-]{8,}|(?<=Bearer )[\w.*~+/=-]{8,}/g;

/** An error's text without the secrets, or anything else that is shaped like a key. */
export function redactMessage(message: string, secrets: Hidden): string {
  return redactor(secrets)(message).replace(KEY_SHAPED, "[key]");
}

/** A key that is also a word is hidden only where it is used as one: in `.env`, or in a URL. */
function hiddenInContent(sets: Hidden[]): Hidden {
  const keys = sets.flatMap((set) => [...set]).filter(([key]) => key.length >= SHORTEST_KEY);
  return new Map(
    keys.flatMap(([key, shown]): [string, string][] => {
      if (!isCommonText(key)) return [[key, shown]];
      const name = shown.slice("${".length, -"}".length);
      const uses = (text: string): string[] => [
        `${name}=${text}`,
        `${name}="${text}"`,
        `${name}='${text}'`,
        `${name}: ${text}`,
        `:${text}@`,
      ];
      return uses(key).map((use, index) => [use, uses(shown)[index] as string]);
    }),
  );
}

/** Takes the keys out of a reply or a tool's result, and leaves ordinary text as it is. */
export function contentRedactor(...sets: Hidden[]): (text: string) => string {
  return redactor(hiddenInContent(sets));
}

/** Plain data without the keys among the secrets, in its texts or its property names. */
export function redact<T>(value: T, secrets: Hidden): T {
  if (secrets.size === 0) return value;
  const hide = contentRedactor(secrets);
  return JSON.parse(JSON.stringify(value ?? null), (_, part) => {
    if (typeof part === "string") return hide(part);
    if (!isObject(part)) return part;
    return Object.fromEntries(Object.entries(part).map(([name, item]) => [hide(name), item]));
  });
}

interface StreamRedactor {
  /** The text that is now safe to show. What may be the start of a key is held back. */
  push(chunk: string): string;
  /** What was held back. Do not ask for it if the stream broke off: it may be half of a key. */
  end(): string;
}

/** `contentRedactor` for a text that arrives in chunks. The result is the same however it is cut. */
export function streamRedactor(secrets: Hidden): StreamRedactor {
  const hidden = hiddenInContent([secrets]);
  const hide = redactor(hidden);
  const spellings = spellingsOf([hidden]).map(([spelling]) => spelling);
  const longest = spellings[0]?.length ?? 0;
  let pending = "";

  /** Whether a key starts at `start`, or may do so, and ends after `cut`. */
  function straddles(start: number, cut: number): boolean {
    return spellings.some(
      (key) => start + key.length > cut && key.startsWith(pending.slice(start, start + key.length)),
    );
  }

  function release(count: number): string {
    const text = pending.slice(0, count);
    pending = pending.slice(count);
    return hide(text);
  }

  return {
    push(chunk) {
      pending += chunk;
      let cut = pending.length;
      for (let start = cut - 1; start >= 0 && start > cut - longest; start--) {
        if (straddles(start, cut)) cut = start;
      }
      return release(cut);
    },
    end: () => release(pending.length),
  };
}
