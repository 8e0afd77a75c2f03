import type { Place } from "../../base/diagnostic.js";
import type { Site } from "../../check/reporter.js";
import type { Located } from "../../language/workflow.js";

/** Where `text` stands in a string value, without any quotes around it. */
export function placeOfText(
  { locate }: Located,
  { part, path }: Site,
  offset: number,
  text: string,
): Place {
  return locate(part, path, { offset, text });
}

/** Where the site's key is written, without any quotes around it. */
export function placeOfKey({ locate }: Located, { part, path }: Site): Place {
  return locate(part, path, { key: true, offset: 0, text: String(path.at(-1)) });
}
