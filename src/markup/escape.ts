import { printable } from "../base/printable.js";
import { directionOf, hasRightToLeft } from "./direction.js";

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

/** Text that stays text in HTML, SVG or XML, between tags or in a quoted attribute. */
export function escapeMarkup(text: string): string {
  return printable(text).replace(/[&<>"']/g, (character) => ENTITIES[character] as string);
}

/** Text between HTML tags, which keeps its own direction whatever stands beside it. */
export function htmlText(text: string): string {
  const escaped = escapeMarkup(text);
  return hasRightToLeft(text) ? `<bdi dir="${directionOf(text)}">${escaped}</bdi>` : escaped;
}

/** The same for SVG, whose text elements hold no `bdi`. */
export function svgText(text: string): string {
  const escaped = escapeMarkup(text);
  // U+2067 and U+2069 enclose a right-to-left passage.
  return directionOf(text) === "rtl" ? `\u2067${escaped}\u2069` : escaped;
}
