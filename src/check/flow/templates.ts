// The reads of a template, and the shape of what it renders.

import { isObject, type Json } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import type { AgentNode, PickNode, RouterNode } from "../../language/definition.js";
import { isKeyList, type Placeholder, parseTemplate } from "../../language/template.js";
import { at, character, inside, type Site } from "../reporter.js";
import {
  constant,
  isAbsent,
  keysOf,
  listShape,
  NULL,
  objectShape,
  type Shape,
  shapeAt,
  TEXT,
  UNKNOWN,
  union,
} from "../shape.js";
import type { Flow } from "./flow.js";
import { pathOffsets, readEverything, readPath } from "./reads.js";

const NAME = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_$.-]*\??`;

/** Patterns of Unicode letters are slow to build, so each is built only for a text with its `hint`. */
function finder(hint: RegExp, pattern: string): (text: string) => RegExpExecArray[] {
  return (text) => (hint.test(text) ? [...text.matchAll(new RegExp(pattern, "gu"))] : []);
}

/** Placeholders as other tools write them: `{{ a }}`, `${a}`, `{ a }`, `{a[0]}` and `{a?.b}`. */
const findForeign = finder(
  /\{[{ ]|\$\{|\[\d|\?\./,
  String.raw`(?<!\\)(?:\$?\{\{\s*(${NAME})\s*\}\}|\$\{(${NAME})\}|\{ +(${NAME}) +\}|\{(${NAME}(?:(?:\[\d+\]|\?\.)[\p{L}\p{N}_.]*)+)\})`,
);

const findPlaceholders = finder(
  /\{/,
  String.raw`(?<!\\)\$?(?:\{\{ *|\{)(${NAME})(?:\[\d+\][\w.]*)*(?: *\}\}|\})`,
);

/** What only a template engine would read: `{{ a | upper }}`, `{% if a %}` and `{{#each a}}`. */
const findLogic = finder(
  /\{[{%]/,
  String.raw`(?<!\\)(?:\{%-? *(?:if|for|set|include|unless|assign)\b[^%\n]{0,200}%\}|\{\{[#^] *\w[^{}\n]{0,200}\}\}|\$?\{\{-? *\$?(${NAME})(?:\[\d+\])* *[|(][^{}\n]{0,200}\}\})`,
);

const firstKey = (path: string) => path.split(/[.?[]/)[0] as string;

function isSet(key: string, { scope }: Flow): boolean {
  return !scope.lookup(key).shape.every((form) => form.kind === "missing");
}

/** In "costs ${price}" the dollar sign is meant. */
function isAmount(path: string, flow: Flow): boolean {
  const [key = "", ...rest] = path.split(".");
  return shapeAt(flow.scope.lookup(key).shape, rest).some((form) => form.kind === "number");
}

function checkSpelling(text: string, site: Site, flow: Flow): void {
  for (const match of findForeign(text)) {
    const [written, doubled, dollar, spaced, indexed] = match;
    const path = (doubled ?? dollar ?? spaced ?? indexed) as string;
    if (spaced && !isSet(firstKey(path), flow)) continue;
    if (dollar && written !== text && isAmount(path, flow)) continue;
    const isFilled = !indexed && written.includes(`{${path}}`);
    const kept = dollar ? 'keeps the "$" as text' : "keeps the outer braces as text";
    const dotted = path.replace(/\[(\d+)\]/g, ".$1");
    const right = quote(`{${dotted.includes("?.") ? `${dotted.replaceAll("?", "")}?` : dotted}}`);
    const meansText = dollar ? ` To pass it on as it is, as to a shell, write $\\{${path}}.` : "";
    const message = `${quote(written)} ${isFilled ? kept : "is not filled in"}. A placeholder is written ${right}.${meansText}`;
    flow.report.warning("placeholder-spelling", message, character(site, match.index, written));
  }
  for (const { 0: written, index } of templateLogicIn(text, flow)) {
    const message = `${quote(written)} is not filled in: templates have no filters or logic. Work the value out in a code node, and write its key as "{key}".`;
    flow.report.warning("placeholder-spelling", message, character(site, index, written));
  }
}

/** The template engine's syntax in a text, but for a filter on a name that is no key here. */
function templateLogicIn(text: string, flow: Flow): RegExpExecArray[] {
  return findLogic(text).filter(([, path]) => path === undefined || isSet(firstKey(path), flow));
}

/** What a model is shown. Instructions are sent as they are, so a placeholder in them stays unfilled. */
export function checkPrompt(node: AgentNode | PickNode | RouterNode, flow: Flow): void {
  const shown = keysOf(checkProjection(node.state, at(node, "state"), flow));
  const [text, site] = [node.instructions ?? "", at(node, "instructions")];
  for (const { 0: written, 1: path = "", index } of findPlaceholders(text)) {
    const key = firstKey(path);
    const isShown = shown.includes(key);
    if (!isShown && !isSet(key, flow)) continue;
    const advice = isShown
      ? `It is in "state", so write ${key}`
      : `Add ${key} to "state", and name it`;
    const message = `Instructions are not a template, so the model sees ${quote(written)} as written. ${advice} without braces.`;
    flow.report.warning("placeholder-in-instructions", message, character(site, index, written));
  }
  for (const { 0: written, 1: path = "key", index } of templateLogicIn(text, flow)) {
    const message = `Instructions are not a template, so the model sees ${quote(written)} as written. To put a value into a sentence, make "state" a text, such as state: "Write about {${path}}." For filters and conditions, use a code node.`;
    flow.report.warning("placeholder-in-instructions", message, character(site, index, written));
  }
}

/** `start` is where the path begins in the site's text. */
function fill(
  { path, optional, text }: Placeholder,
  site: Site,
  start: number,
  flow: Flow,
  lenient: boolean,
): Shape {
  if (path.length === 0) {
    readEverything(flow);
    return objectShape({}, UNKNOWN);
  }
  const steps = optional ? 0 : path.length;
  const spelling = start === 0 ? `${text.slice(1, -1)}?` : text.replace(/\}$/, "?}");
  const advice = `Write ${quote(spelling)} to allow that, or test it in "when".`;
  const offsets = pathOffsets(path, start + (text.startsWith("{$.") ? 2 : 0));
  const shape = readPath(
    { path, site, offsets, needed: lenient ? 0 : steps, expected: steps, advice },
    flow,
  );
  return union(
    ...shape.map((form) => (!isAbsent(form) ? [form] : form.kind === "missing" ? NULL : UNKNOWN)),
  );
}

function checkText(text: string, site: Site, flow: Flow, lenient: boolean): Shape {
  if (text.includes("{")) checkSpelling(text, site, flow);
  const parts = parseTemplate(text);
  const shapes = parts
    .filter((part) => typeof part !== "string")
    .map((part) => fill(part, site, part.offset + 1, flow, lenient));
  if (shapes.length === 0) return constant(parts.join(""));
  return parts.length === 1 ? (shapes[0] as Shape) : TEXT;
}

/** With `lenient`, the node carries on when a path is missing. */
export function checkTemplate(template: Json, site: Site, flow: Flow, lenient = false): Shape {
  flow.observer?.enter?.(site, flow);
  if (typeof template === "string") return checkText(template, site, flow, lenient);
  const check = (value: Json, step: string | number) =>
    checkTemplate(value, inside(site, step), flow, lenient);
  if (Array.isArray(template)) {
    return listShape(union(template.flatMap(check)), {
      min: template.length,
      max: template.length,
    });
  }
  if (!isObject(template)) return constant(template);
  return objectShape(
    new Map(Object.entries(template).map(([key, value]) => [key, check(value, key)])),
  );
}

/** Only in a list of nothing but keys does a key's name stand for its value. */
function checkBareKeys(projection: Json, site: Site, flow: Flow): void {
  const isList = Array.isArray(projection);
  for (const [index, text] of [projection].flat().entries()) {
    if (typeof text !== "string" || !isKeyList([text]) || !isSet(firstKey(text), flow)) continue;
    const right = isList ? quote(`{${text}}`) : `[${text}]`;
    const message = `This is the text ${quote(text)} itself. For the value of that key, write ${right}.`;
    flow.report.warning("placeholder-spelling", message, isList ? inside(site, index) : site);
  }
}

/** A node's `state` or `input`: a template, or a list of keys. */
export function checkProjection(projection: Json | undefined, site: Site, flow: Flow): Shape {
  if (projection === undefined) return UNKNOWN;
  flow.observer?.enter?.(site, flow);
  if (!isKeyList(projection)) {
    checkBareKeys(projection, site, flow);
    return checkTemplate(projection, site, flow);
  }
  const entries = projection.map((key, index): [string, Shape] => {
    const [placeholder] = parseTemplate(`{${key}}`) as [Placeholder];
    return [key.replace(/\?$/, ""), fill(placeholder, inside(site, index), 0, flow, false)];
  });
  return objectShape(new Map(entries));
}
