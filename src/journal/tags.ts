// A run's tags: what is allowed, and how they are stored so that one can be searched for exactly.
import { DocketError } from "../base/errors.js";
import { quote } from "../base/wording.js";

const TAG = /^[^\p{Cc}\p{Cs}]{1,200}$/u;
const MAX_TAGS = 50;

function refuse(message: string): never {
  throw new DocketError("invalid_tag", message);
}

export function checkTags(tags: readonly string[]): void {
  if (!Array.isArray(tags)) refuse(`"tags" must be a list of texts, but is ${quote(tags)}.`);
  if (tags.length > MAX_TAGS) refuse(`A run can have ${MAX_TAGS} tags, but got ${tags.length}.`);
  for (const tag of tags) {
    if (typeof tag === "string" && TAG.test(tag)) continue;
    refuse(`${quote(tag)} cannot be a tag. Give 1 to 200 printable characters.`);
  }
}

export function joinTags(tags: readonly string[]): string | null {
  return tags.length === 0 ? null : `\n${[...new Set(tags)].join("\n")}\n`;
}

export function splitTags(stored: string): string[] {
  return stored.split("\n").slice(1, -1);
}
