import { DocketError } from "../base/errors.js";
import { getOwn } from "../base/json.js";
import type { Environment } from "../base/secrets.js";

/** Fills in `${VAR}` and `${VAR:-default}`, and adds the values that it filled in to `used`. */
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
