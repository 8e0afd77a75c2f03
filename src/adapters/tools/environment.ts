// What tools take from the environment, and how it is kept out of what they give back.
import { DocketError } from "../../language/errors.js";
import { getOwn } from "../../language/json.js";

export type Environment = Record<string, string | undefined>;

/** Each value to hide, and what to show in its place. */
export type Hidden = Map<string, string>;

/** Shorter values, such as the `1` of `DEBUG=1`, are no secret and occur in any text. */
const SHORTEST_HIDDEN = 4;
/** Local servers take stand-ins such as `ollama`, which must not be cut out of results. */
const SHORTEST_KEY = 8;

export function namesKey(name: string): boolean {
  return /(^|[_-])((API_?)?KEY|TOKEN|SECRET|PASSWORD|PAT|AUTHORIZATION)(_?\d+)?$/i.test(name);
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

/** Fills in `${VAR}` and `${VAR:-default}`, and notes in `used` what it took. */
export function expand(text: string, env: Environment, owner: string, used: Environment): string {
  return text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, fallback?: string) => {
    const value = getOwn(env, name);
    if (value) used[name] = value;
    const filled = value || (fallback ?? value);
    if (filled !== undefined) return filled;
    const message = `${owner} needs ${name}, which is not set. Set it in the environment or in .env.`;
    throw new DocketError("invalid_config", message);
  });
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
