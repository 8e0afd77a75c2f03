// Follows a path into the state, and reports the step at which it runs out.

import { didYouMean, listOf, quote } from "../../base/wording.js";
import type { CodeNode, InvalidNode, Node } from "../../language/definition.js";
import { at, character, type Site } from "../reporter.js";
import {
  describeShape,
  isAbsent,
  isNothing,
  keysOf,
  memberOf,
  type Nothing,
  type Shape,
  UNKNOWN,
  union,
} from "../shape.js";
import type { Flow, Read } from "./flow.js";

/** How code or a condition allows for a missing value. */
export const GUARD_ADVICE = 'Test it first, or use "?." or "??".';

export const siteOfStep = ({ site, offsets, path }: Read, step: number): Site =>
  character(site, offsets[step] ?? 0, path[step]);

export function pathOffsets(path: string[], start: number): number[] {
  let offset = start;
  return path.map((step) => {
    offset += step.length + 1;
    return offset - step.length - 1;
  });
}

/** A judge's value holds only its plain answers, and people look for its confidence there. */
function hintForConfidence([key, name]: string[], { scope }: Flow): string {
  if (name !== "confidence" && name !== "min_confidence") return "";
  const answers = `${key}$answers`;
  return keysOf(scope.lookup(answers).shape).includes("min_confidence")
    ? ` Did you mean ${quote(`${answers}.min_confidence`)}?`
    : "";
}

function reportUnknownProperty(read: Read, step: number, owner: Shape, flow: Flow): void {
  const name = read.path[step] as string;
  const keys = keysOf(owner);
  const subject = quote(read.path.slice(0, step).join("."));
  const all = keys.length > 0 ? ` It has ${listOf(keys.map(quote), "and")}.` : "";
  const hint = didYouMean(name, keys) || (step === 1 && hintForConfidence(read.path, flow)) || all;
  const message = owner.some((form) => form.kind === "object")
    ? `${subject} has no property ${quote(name)}.${hint}`
    : `${subject} is ${describeShape(owner)}, which has no ${quote(name)}.${didYouMean(name, ["length"])}`;
  const severity = step < read.expected ? "error" : "warning";
  flow.report[severity]("unknown-property", message, siteOfStep(read, step));
}

/** The step gives nothing in some runs, and the node would then fail. */
function reportGap(read: Read, step: number, gaps: Nothing[], flow: Flow): void {
  const subject = quote(read.path.slice(0, step + 1).join("."));
  const site = siteOfStep(read, step);
  const certain = gaps.find((gap) => gap.firstRoundDepth === flow.scope.optionalDepth);
  const { kind, cause } = certain ?? (gaps[0] as Nothing);
  if (certain?.kind === "presumed") {
    presume(read, flow);
  } else if (certain) {
    const state = kind === "null" ? "null" : "not set yet";
    flow.report.error(
      "first-round",
      `${subject} is ${state} in the first round. ${read.advice ?? ""}`.trim(),
      site,
    );
  } else if (read.advice) {
    const state = `${kind === "null" ? "may be null" : "may be missing"}${cause ? `, because ${cause}` : ""}`;
    flow.report.warning("maybe-missing", `${subject} ${state}. ${read.advice}`, site);
  }
}

function presume({ path, needed, site, offsets }: Read, { scope, findings }: Flow): void {
  if (needed === 0) return;
  const certain = scope.conditionDepth === 0 && !findings.mayHaveEnded;
  findings.needs.push({
    path: path.slice(0, needed),
    site: character(site, offsets[0] ?? 0, path[0]),
    certain,
  });
}

/** The shape at the read's path. It is unknown after a mistake, so that one mistake is reported once. */
export function readPath(read: Read, flow: Flow): Shape {
  if (flow.lookahead) return UNKNOWN;
  const { scope, findings, ancestry } = flow;
  const { path, needed } = read;
  const key = path[0] as string;
  const binding = scope.lookup(key);
  findings.unread.delete(binding.version);
  let shape = binding.shape;
  if (shape.length > 0 && shape.every(isAbsent)) {
    const presumed = shape.some((form) => form.kind === "presumed");
    const isTested = scope.denies({ subject: scope.subject([key]), value: null, holds: true });
    const noted = isTested ? { ...read, expected: 0 } : read;
    findings.unset.push({ read: noted, ancestry, presumed, mayBeLost: findings.hasLostWrites });
    if (presumed && !isTested) presume(read, flow);
    return UNKNOWN;
  }
  let mayStop = false;
  for (const [step, name] of path.entries()) {
    if (step > 0) {
      const owner = shape.filter((form) => !isNothing(form) || form.kind === "presumed");
      if (owner.length === 0) return UNKNOWN;
      mayStop ||= owner.length < shape.length;
      shape = union(...owner.map((form) => memberOf(form, name)));
      if (shape.length > 0 && shape.every(isAbsent)) {
        reportUnknownProperty(read, step, owner, flow);
        return UNKNOWN;
      }
    }
    const subject = scope.subject(path.slice(0, step + 1));
    shape = scope.narrow(shape, subject);
    if (step >= needed) continue;
    const isGap = step < needed - 1 || read.refusesNull ? isNothing : isAbsent;
    const gaps = shape.filter(isGap);
    if (gaps.length === 0) continue;
    reportGap(read, step, gaps, flow);
    scope.assume([{ subject, value: null, holds: false }]);
    shape = scope.narrow(shape, subject);
  }
  if (shape.length === 0) return UNKNOWN;
  return mayStop ? union(shape, [{ kind: "missing" }]) : shape;
}

/** Notes a read of the whole state, whose keys are not followed any further. */
export function readEverything({ findings, lookahead }: Flow): void {
  if (!lookahead) findings.unread.clear();
}

/** Sets a key. With `only`, it exists inside that node alone. */
export function writeKey(
  flow: Flow,
  key: string,
  shape: Shape,
  site: Site,
  { only, sometimes }: { only?: Node; sometimes?: boolean } = {},
): void {
  const { findings, ancestry, scope } = flow;
  scope.write(key, shape, site, sometimes);
  if (flow.lookahead || !ancestry) return;
  if (!findings.writers.has(key)) findings.writers.set(key, []);
  findings.writers.get(key)?.push({ ancestry, only });
}

/** A node with errors of its own may have been meant to read and write anything, so it causes no others. */
export function assumeAnything(node: CodeNode | InvalidNode, flow: Flow): Shape {
  readEverything(flow);
  if (node.as === undefined) flow.findings.hasLostWrites = true;
  else writeKey(flow, node.as, UNKNOWN, at(node, node.as === node.label ? "label" : "as"));
  return UNKNOWN;
}
