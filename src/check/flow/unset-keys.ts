// Says why a key is not set where it is read: nothing sets it, or something does out of reach.

import { nearMiss, quote } from "../../base/wording.js";
import type { Node } from "../../language/definition.js";
import { ownNodes, valueKey } from "../../language/nodes.js";
import type { Ancestry, Flow, Read } from "./flow.js";
import { siteOfStep } from "./reads.js";

/** Looking for a near miss costs as much as there are keys, and nobody reads more than these. */
const MOST_HINTS = 100;

function outermostFirst(ancestry: Ancestry | undefined): Ancestry[] {
  return ancestry ? [...outermostFirst(ancestry.outer), ancestry] : [];
}

/** The code, and the end of a sentence that starts with the key. */
function whyOutOfReach(
  writer: { ancestry: Ancestry; only?: Node },
  reader: Ancestry | undefined,
): [string, string] {
  const [to, from] = [outermostFirst(writer.ancestry), outermostFirst(reader)];
  const name = quote(writer.ancestry.node.label);
  if (writer.only) {
    const { node, label } = writer.only;
    const where = node === "pick" || node === "sift" ? 'the "describe" of' : "the body of";
    return ["out-of-scope", `exists only in ${where} the ${node} ${quote(label)}.`];
  }
  if (reader?.node.node === "end" && !to.some(({ node }) => node.node === "map")) {
    const message = `is not set when ${quote(reader.node.label)} ends the workflow, as ${name} has not run.`;
    return ["read-before-set", `${message} Give the end node a "result" that does without it.`];
  }
  const split = to.findIndex(
    ({ node, branch }, level) => node !== from[level]?.node || branch !== from[level]?.branch,
  );
  const apart = split < 0 ? [] : to.slice(split, -1);
  const map = apart.find(({ node }) => node.node === "map")?.node;
  if (map) {
    const way = `Only its "result" leaves, in the list ${quote(valueKey(map))}.`;
    return ["out-of-scope", `is set inside the map ${quote(map.label)}. ${way}`];
  }
  const fork = apart[0]?.node;
  if (fork && fork === from[split]?.node && from[split]?.branch !== undefined) {
    const where = `is set by ${name}, in another branch of ${quote(fork.label)}.`;
    return fork.node === "parallel"
      ? ["parallel-read", `${where} Branches start from the same state, so read it after they end.`]
      : ["out-of-scope", where];
  }
  const [written, read] = [writer.ancestry.node.position, reader?.node.position];
  const isLater = read && (written.line - read.line || written.column - read.column) >= 0;
  return isLater
    ? ["read-before-set", `is not set until ${name} has run, on line ${written.line}.`]
    : ["out-of-scope", `is set by ${name}, on a path that never comes here.`];
}

/** `items` and `item`, or `step1` and `step2`, are two names and no typo. Short names are alike by chance. */
export function areRelated(a: string, b: string, shortest = 5): boolean {
  const stem = (name: string) => name.replace(/(s|\d+)$/, "");
  return (
    a.length < shortest || stem(a) === stem(b) || a.startsWith(`${b}e`) || b.startsWith(`${a}e`)
  );
}

export function reportUnsetKeys(flow: Flow, inputKeys: string[]): void {
  const { findings, report, definition } = flow;
  if (findings.unset.length === 0) return;
  const known = [...findings.writers.keys(), ...inputKeys];
  const byLabel = new Map(ownNodes(definition).map((node) => [node.label, node]));
  const nearMisses = new Map<string, string | undefined>();

  function nearestTo(key: string): string | undefined {
    if (!nearMisses.has(key) && nearMisses.size < MOST_HINTS)
      nearMisses.set(key, nearMiss(key, known));
    return nearMisses.get(key);
  }

  function hintFor(key: string): string {
    const node = byLabel.get(key);
    if (node && "as" in node)
      return ` The node ${quote(key)} writes its value at ${quote(node.as)}.`;
    if (node?.node === "router" || node?.node === "loop") {
      return ` A ${node.node} writes its value only when it has "as".`;
    }
    if (node?.node === "code")
      return ` Without "as", the object that ${quote(key)} returns is merged.`;
    const near = nearestTo(key);
    return near === undefined ? "" : ` Did you mean ${quote(near)}?`;
  }

  const replaces = (key: string, ancestry?: Ancestry): boolean =>
    findings.writers
      .get(key)
      ?.some((other) => !other.only && other.ancestry.node === ancestry?.node) ?? false;
  // A node that replaces a key which it reads takes the first value from the input, as others may.
  const fromInput = new Set(
    findings.unset
      .filter(
        ({ read, ancestry, presumed }) => presumed && replaces(read.path[0] as string, ancestry),
      )
      .map(({ read }) => read.path[0]),
  );

  // A slip in a condition or an optional read may fail no run, so shorter names are compared there,
  // and with the keys that other reads take from the input too.
  const isQuiet = ({ inCondition, expected }: Read): boolean => inCondition || expected === 0;
  const taken = new Set(
    findings.unset.flatMap(({ read, presumed }) =>
      presumed && !isQuiet(read) ? read.path.slice(0, 1) : [],
    ),
  );
  let comparisons = 0;

  function quietSlipHint(key: string): string {
    if (taken.has(key) || ++comparisons > MOST_HINTS) return "";
    const near = nearMiss(key, [...known, ...taken]);
    return near === undefined || areRelated(key, near, 3) ? "" : ` Did you mean ${quote(near)}?`;
  }

  for (const { read, ancestry, presumed, mayBeLost } of findings.unset) {
    const key = read.path[0] as string;
    const site = siteOfStep(read, 0);
    const [writer] = findings.writers.get(key) ?? [];
    const isUpdate = replaces(key, ancestry);
    if (fromInput.has(key) || (isUpdate && read.expected === 0)) continue;
    if (!writer && mayBeLost && nearestTo(key) === undefined) continue;
    const isHarmless = read.expected === 0 || (isUpdate && read.needed === 0);
    const say = presumed || isHarmless ? report.warning : report.error;
    if (writer) {
      const [code, why] = whyOutOfReach(writer, ancestry);
      say(
        code,
        `${quote(key)} ${why}${presumed ? " Here it could come only from the input." : ""}`,
        site,
      );
    } else if (!presumed) {
      say("unknown-path", `${quote(key)} is never set.${hintFor(key)}`, site);
    } else if (!byLabel.has(key)) {
      const hint = areRelated(key, nearestTo(key) ?? key) ? quietSlipHint(key) : hintFor(key);
      if (hint) say("unknown-path", `No node sets ${quote(key)}, so the input must.${hint}`, site);
    }
  }
}
