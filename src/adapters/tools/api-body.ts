// An API's response body as JSON, text or a file, without the keys.
import { unescape as decodePercents } from "node:querystring";
import type { Json } from "../../base/json.js";
import { LIMITS } from "../../base/limits.js";
import { parseExactJson } from "../../base/numbers.js";
import { contentRedactor, type Hidden, redact } from "../../base/secrets.js";

const JSON_TYPE = /[/+]json$/;
const TEXT_TYPE = /^text\/|[/+](xml|yaml)$|\/x-(ndjson|www-form-urlencoded)$/;

async function bytesOf({ body }: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > LIMITS.inputBytes)
      throw new Error(`its body is larger than the limit of ${LIMITS.inputBytes / 1024 / 1024} MB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** RFC 6266: `filename*` is percent-encoded, in one of two charsets, and comes before `filename`. */
function givenName(disposition: string): string | undefined {
  const [, charset, encoded] =
    /\bfilename\*\s*=\s*"?(utf-8|iso-8859-1)'[^']*'([^";\s]+)/i.exec(disposition) ?? [];
  if (encoded === undefined) {
    const [, quoted, bare] =
      /\bfilename\s*=\s*(?:"((?:\\"|[^"])+)"|([^";]+))/i.exec(disposition) ?? [];
    return quoted?.replaceAll('\\"', '"') ?? bare?.trim();
  }
  if (charset?.toLowerCase() === "utf-8") return decodePercents(encoded);
  return encoded.replace(/%([\da-f]{2})/gi, (_, hex) => Buffer.from(hex, "hex").toString("latin1"));
}

function fileName({ headers, url }: Response): string {
  const given = givenName(headers.get("content-disposition") ?? "");
  const path = given ?? decodePercents(new URL(url).pathname);
  const name = path
    .replace(/\p{Cc}/gu, "")
    .split(/[/\\]/)
    .at(-1) as string;
  // A tool may join the name to a folder.
  return /^\.*$/.test(name) ? "response" : name;
}

/** A response with no type is taken for text. So is JSON that does not parse, as the call has been made. */
export async function bodyOf(response: Response, keys: Hidden): Promise<Json | File> {
  const bytes = await bytesOf(response);
  if (bytes.length === 0) return null;
  const contentType = response.headers.get("content-type")?.toLowerCase() || "text/plain";
  const type = contentType.replace(/\s*;.*/, "");
  const hide = contentRedactor(keys);
  if (!JSON_TYPE.test(type) && !TEXT_TYPE.test(type)) {
    const asText = bytes.toString("latin1");
    if (hide(asText) !== asText) throw new Error("the file that it sent holds one of its keys");
    return new File([new Uint8Array(bytes)], hide(fileName(response)), { type });
  }
  const text = new TextDecoder(/charset="?([\w-]+)/.exec(contentType)?.[1]).decode(bytes);
  try {
    return JSON_TYPE.test(type) ? redact(parseExactJson(text), keys) : hide(text);
  } catch {
    return hide(text);
  }
}
