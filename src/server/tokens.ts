// Who is calling: the tokens of the config, and the cookies that stand for them in a browser.
import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { DocketError } from "../base/errors.js";
import { namesKey } from "../base/key-names.js";
import type { Environment } from "../base/secrets.js";
import { quote } from "../base/wording.js";
import type { Token as WrittenToken } from "../generated/config.js";

export const PERMISSIONS = ["start", "read", "answer", "operate"] as const;
export type Permission = (typeof PERMISSIONS)[number];

export interface Caller {
  /** An answer's `by`. */
  name?: string;
  may: readonly Permission[];
  /** The only ones that it may use. */
  workflows?: readonly string[];
  /** Absent on a server with no tokens. */
  secret?: string;
}

export type Token = Caller & { name: string; secret: string };

export const SESSION_SECONDS = 12 * 3600;
const LOOPBACK_ADDRESSES = ["127.0.0.1", "localhost", "::1"];
const SHORTEST_SAFE = 16;
/** What HTTP allows in a bearer token. */
const SENDABLE = /^[\w.~+/=-]+$/;

/** No message holds a token, or the value of `env`, where someone may have pasted one. */
export function readTokens(
  written: Record<string, WrittenToken>,
  environment: Environment,
  warn: (message: string) => void,
): Token[] {
  const tokens: Token[] = [];
  for (const [name, { env, may, workflows }] of Object.entries(written)) {
    const subject = `The token ${quote(name)}`;
    const refuse = (problem: string): DocketError =>
      new DocketError("invalid_config", `${subject} ${problem}`);
    const secret = Object.hasOwn(environment, env) ? environment[env]?.trim() : undefined;
    if (!secret) {
      const variable = /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$/.test(env) ? env : 'the variable in its "env"';
      throw refuse(`has no value. Set ${variable}, in the environment or in .env.`);
    }
    if (!SENDABLE.test(secret)) throw refuse("may hold only letters, digits and - . _ ~ + / =.");
    const twin = tokens.find((token) => token.secret === secret);
    if (twin) throw refuse(`has the same value as ${quote(twin.name)}. Give each its own.`);
    if (secret.length < SHORTEST_SAFE) {
      warn(`${subject} is short enough to guess. Make one with: openssl rand -hex 32`);
    }
    if (!namesKey(env)) {
      warn(`${subject} is in ${env}, which commands inherit. End the variable's name with _TOKEN.`);
    }
    tokens.push({ name, secret, may, workflows });
  }
  return tokens;
}

export function checkAddress(address: string | undefined, tokens: readonly Token[]): void {
  if (address === undefined || tokens.length > 0 || LOOPBACK_ADDRESSES.includes(address)) return;
  const message = `With no tokens the server listens only on loopback. To listen on ${quote(address)}, add serve.tokens to the config.`;
  throw new DocketError("invalid_usage", message);
}

const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest();

/** Compares digests, and with every token, so that the time tells nothing of any secret. */
function findToken(
  tokens: readonly Token[],
  given: string,
  expected: (token: Token) => string,
): Token | undefined {
  const digest = digestOf(given);
  return tokens.filter((token) => timingSafeEqual(digest, digestOf(expected(token))))[0];
}

export function tokenOfSecret(tokens: readonly Token[], given: string): Token | undefined {
  return findToken(tokens, given, ({ secret }) => secret);
}

export function signWith(secret: string, text: string): string {
  return createHmac("sha256", secret).update(text).digest("hex");
}

/** Signed with the token, so it holds on any server that has the token, and ends with it. */
export function sessionOf(secret: string, expires = Date.now() + SESSION_SECONDS * 1000): string {
  return `${expires}.${signWith(secret, `session ${expires}`)}`;
}

export function tokenOfSession(tokens: readonly Token[], session: string): Token | undefined {
  const expires = Number.parseInt(session, 10);
  if (!(expires > Date.now())) return undefined;
  return findToken(tokens, session, ({ secret }) => sessionOf(secret, expires));
}
