// The keys and strings of a scenario file, and the nodes that its addresses name.
import type { Place } from "../../base/diagnostic.js";
import { isObject, type Json, member, type Path } from "../../base/json.js";
import type { Definition, Node } from "../../language/definition.js";
import { ownNodes } from "../../language/nodes.js";
import type { Source } from "../../load/source.js";
import { labelsIn } from "../../protocol/addresses.js";
import { pointer, pointerSteps } from "../../schema/references.js";

export interface ScenarioText {
  /**
   * Its path in its scenario, such as `replies`, `writer`. For the text of a patch, this is the path
   * that it patches. A rule's path starts with `rules`.
   */
  path: string[];
  text: string;
  isKey: boolean;
  /** The object or list that holds it. */
  holder?: Json;
  /** Where `part`, which is at `offset` in the text, was written. */
  locate(offset: number, part: string): Place;
}

export function scenarioTexts(source: Source): ScenarioText[] {
  const texts: ScenarioText[] = [];

  function addValue(value: Json | undefined, at: Path, path: string[], holder?: Json): void {
    if (typeof value === "string" || typeof value === "number") {
      const locate = (offset: number, text: string) => source.locate(at, { offset, text });
      texts.push({ path, text: String(value), isKey: false, holder, locate });
    } else if (Array.isArray(value)) {
      for (const [index, item] of value.entries())
        addValue(item, [...at, index], [...path, String(index)], value);
    } else if (isObject(value)) {
      for (const [key, item] of Object.entries(value)) {
        const locate = (offset: number, text: string) =>
          source.locate([...at, key], { key: true, offset, text });
        texts.push({ path: [...path, key], text: key, isKey: true, holder: value, locate });
        addValue(item, [...at, key], [...path, key], value);
      }
    }
  }

  function addPointer(written: Json | undefined, at: Path): string[] {
    if (typeof written !== "string") return [];
    const steps = pointerSteps(written);
    const escaped = (text: string) => pointer([text]).slice(1);
    for (const [index, step] of steps.entries()) {
      const start = steps
        .slice(0, index)
        .reduce((sum, earlier) => sum + escaped(earlier).length + 1, 1);
      const locate = (offset: number, text: string) =>
        source.locate(at, { offset: start + escaped(step.slice(0, offset)).length, text });
      texts.push({ path: steps.slice(0, index + 1), text: step, isKey: true, locate });
    }
    return steps;
  }

  const listAt = (owner: Json | undefined, key: string): Json[] =>
    [member(owner, key) ?? []].flat();
  for (const [index, scenario] of listAt(source.value, "scenarios").entries()) {
    if (!isObject(scenario)) continue;
    const { patch: _, ...fields } = scenario;
    addValue(fields, ["scenarios", index], []);
    for (const [step, operation] of listAt(scenario, "patch").entries()) {
      const at = ["scenarios", index, "patch", step];
      addPointer(member(operation, "from"), [...at, "from"]);
      addValue(
        member(operation, "value"),
        [...at, "value"],
        addPointer(member(operation, "path"), [...at, "path"]),
      );
    }
  }
  addValue(member(source.value, "rules"), ["rules"], ["rules"]);
  return texts;
}

const ADDRESS_VALUES =
  /^(expect\/((reached|skipped)\/[^/]+|(error|escalation|questions\/[^/]+)\/address)|rules\/\d+\/(before|once))$/;

/** Whether the text is a label or an address, going by where it stands. */
export function isAddress({
  path,
  text,
  isKey,
}: Pick<ScenarioText, "path" | "text" | "isKey">): boolean {
  if (!isKey) return ADDRESS_VALUES.test(path.join("/"));
  return (
    path.length === 2 && (path[0] === "replies" || path[0] === "requests") && !/^\w+:/.test(text)
  );
}

interface FollowedAddress {
  /** The nodes that it names, outermost first, with the offset of each label. */
  nodes: { node: Node; offset: number }[];
  /** It goes on to something that an agent calls, which is not that node's own call. */
  isDelegated?: boolean;
  /** The first label that no node has, and the labels that could stand there. */
  unknown?: { label: string; offset: number; others: string[] };
}

export function followAddress(root: Definition, address: string): FollowedAddress {
  const nodes: FollowedAddress["nodes"] = [];
  let definition = root;
  const { labels, isDelegated } = labelsIn(address);
  for (const { label, offset } of labels) {
    const candidates = ownNodes(definition);
    const node = candidates.find((other) => other.label === label);
    if (!node)
      return { nodes, unknown: { label, offset, others: candidates.map((other) => other.label) } };
    nodes.push({ node, offset });
    if (node.node === "workflow") definition = node.workflow;
  }
  return { nodes, isDelegated };
}
