// Where an API's requests may go, and the headers that they carry.
import { DocketError } from "../../base/errors.js";
import { type Environment, type Hidden, keysIn, valuesIn } from "../../base/secrets.js";
import { quote } from "../../base/wording.js";
import type { Api } from "../../generated/config.js";
import { CallError } from "../../protocol/call-error.js";
import { expand } from "../variables.js";

export interface ApiTarget {
  /** Starts a sentence. */
  owner: string;
  base: URL;
  headers: Headers;
  /** What is hidden in results. */
  keys: Hidden;
  /** What is hidden in errors: the keys, and every variable's value. */
  secrets: Hidden;
}

type Scalar = string | number | boolean;
export type Query = Record<string, Scalar | Scalar[] | null>;

/** Wider than the rule for variables, as APIs make up their own headers, such as `X-Auth`. */
const KEY_HEADER = /auth|key|token|secret|pass|cookie|session|signature|credential/i;

export function targetOf(name: string, api: Api, env: Environment): ApiTarget {
  const owner = `The API ${quote(name)}`;
  function refuse(problem: string): never {
    throw new DocketError("invalid_config", `${owner} ${problem}.`);
  }

  const used: Environment = {};
  const address = expand(api.baseUrl, env, owner, used);
  const base = URL.canParse(address) ? new URL(address) : undefined;
  if (!base || !/^https?:$/.test(base.protocol))
    refuse('needs a "baseUrl" that starts with http:// or https://');
  if (base.username || base.password)
    refuse('has a user or password in its "baseUrl". Put them in an Authorization header');

  const headers = new Headers();
  const headerKeys: Hidden = new Map();
  for (const [header, written] of Object.entries(api.headers ?? {})) {
    const inHeader: Environment = {};
    const value = expand(written, env, owner, inHeader).trim();
    Object.assign(used, inHeader);
    try {
      headers.set(header, value);
    } catch {
      // The cause would quote the value.
      refuse(`has a character in the header ${quote(header)} that HTTP does not allow`);
    }
    if (!KEY_HEADER.test(header)) continue;
    const withoutScheme = value.replace(/^[A-Za-z]+ +/, "");
    for (const entry of valuesIn({ [header]: withoutScheme, ...inHeader }))
      headerKeys.set(...entry);
  }
  const inQuery = keysIn(Object.fromEntries(base.searchParams));
  const keys = new Map([...inQuery, ...headerKeys, ...keysIn(used)]);
  return { owner, base, headers, keys, secrets: new Map([...valuesIn(used), ...keys]) };
}

const folderOf = ({ pathname }: URL): string => pathname.replace(/\/$/, "");

export function urlOf({ base }: ApiTarget, path: (string | number)[], query: Query = {}): URL {
  function refuse(message: string): never {
    throw new CallError("invalid_arguments", message, { retryable: false });
  }

  // In a path it cannot be encoded, and in a query it would silently become another character.
  function wellFormed(subject: string, value: Scalar): string {
    const text = String(value);
    if (!/\p{Cs}/u.test(text)) return text;
    return refuse(
      `${subject} has half of a surrogate pair, which a URL cannot hold: ${quote(text)}. Look for text that was cut inside an emoji.`,
    );
  }

  const segments = path.map((segment) => {
    // A URL has no way to write these that every server takes as a name.
    if (/^\.{0,2}$/.test(String(segment)))
      refuse(`A segment of "path" cannot be ${quote(segment)}.`);
    return encodeURIComponent(wellFormed('A segment of "path"', segment));
  });
  const url = new URL(base);
  if (segments.length > 0) url.pathname = [folderOf(base), ...segments].join("/");
  for (const [name, values] of Object.entries(query)) {
    wellFormed('A name in "query"', name);
    if (base.searchParams.has(name))
      refuse(`"query" cannot set ${quote(name)}, as "baseUrl" does.`);
    for (const value of [values ?? []].flat())
      url.searchParams.append(name, wellFormed(`The value of ${quote(name)} in "query"`, value));
  }
  return url;
}

export function isWithin({ base }: ApiTarget, url: URL): boolean {
  const isBelow = `${url.pathname}/`.startsWith(`${folderOf(base)}/`);
  return url.origin === base.origin && isBelow && !url.username && !url.password;
}
