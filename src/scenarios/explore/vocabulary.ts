// The constants that a workflow mentions, and how it uses each name. The values that decide its paths
// are nearly always these, or beside them.
import type { AnyNode } from "acorn";
import { fullAncestor } from "acorn-walk";
import type { Json } from "../../base/json.js";
import { fixedName, withoutParentheses } from "../../language/code.js";
import { parseJavaScript } from "../../language/condition-syntax.js";
import { DEFAULTS, type Definition, type Node } from "../../language/definition.js";
import { traitsOf } from "../../language/kinds.js";
import { allNodes } from "../../language/nodes.js";
import { pathsIn, type ReadingField, readingFields } from "../../language/reads.js";
import type { Rule } from "../rules/read.js";

/** What is done with the keys and properties of one name, wherever they are. */
interface Use {
  /** The texts and numbers that it is compared with. */
  constants: (string | number)[];
  /** The properties that are read from it or, if it is a list, from its items. */
  members: Set<string>;
  types: Set<"string" | "number" | "boolean" | "array">;
}

const LIST_METHODS = new Set(
  "map filter some every find findIndex flatMap forEach reduce join sort toSorted".split(" "),
);
const NUMERIC = new Set(["<", "<=", ">", ">=", "-", "*", "/", "%", "**"]);

/** The key or property that an expression ends in: `total` for `order.total`. */
function nameOf(written: AnyNode): string | undefined {
  const node = withoutParentheses(written);
  if (node.type === "ChainExpression") return nameOf(node.expression);
  if (node.type === "MemberExpression") return fixedName(node.property, node.computed);
  return node.type === "Identifier" ? node.name : undefined;
}

function constantOf(node: AnyNode | undefined): string | number | boolean | undefined {
  if (node?.type === "UnaryExpression" && node.operator === "-") {
    const negated = constantOf(node.argument);
    return typeof negated === "number" ? -negated : undefined;
  }
  const value = node?.type === "Literal" ? node.value : undefined;
  const isPlain = ["string", "boolean"].includes(typeof value) || Number.isFinite(value);
  return isPlain ? (value as string | number | boolean) : undefined;
}

export class Vocabulary {
  readonly texts: string[] = [];
  readonly numbers: number[] = [];
  /** The probabilities and confidences at which the workflow decides. */
  readonly thresholds: number[] = [DEFAULTS.threshold];
  readonly #uses = new Map<string, Use>();
  /** Each list with a name that its items go by, as `lines` and `l` in `lines.map(l => l.price)`. */
  readonly #itemNames: [list: string, item: string][] = [];

  constructor(root: Definition, rules: Rule[]) {
    for (const { node } of allNodes(root)) this.#readNode(node);
    this.#readField({ path: ["result"], syntax: "template", value: root.result ?? null });
    for (const rule of rules) if (rule.kind !== "once") this.#readJavaScript(rule.assert);
    for (const [list, item] of this.#itemNames) {
      for (const member of this.useOf(item).members) this.useOf(list).members.add(member);
    }
    this.thresholds.push(...this.numbers.filter((number) => number > 0 && number < 1));
  }

  useOf(name: string): Use {
    const use = this.#uses.get(name) ?? { constants: [], members: new Set(), types: new Set() };
    this.#uses.set(name, use);
    return use;
  }

  #add(constant: Json | undefined, name?: string): void {
    if (typeof constant === "string" && !this.texts.includes(constant)) this.texts.push(constant);
    if (typeof constant === "number" && !this.numbers.includes(constant)) {
      this.numbers.push(constant);
    }
    if (name === undefined || constant === undefined) return;
    const use = this.useOf(name);
    use.types.add(typeof constant as "string" | "number" | "boolean");
    if (typeof constant === "string" || typeof constant === "number") use.constants.push(constant);
  }

  #readNode(node: Node): void {
    const fields = readingFields(node);
    for (const field of fields) this.#readField(field);
    const nameIn = (key: string): string | undefined => {
      const field = fields.find(({ path }) => path[0] === key);
      return field && pathsIn(field)[0]?.at(-1);
    };
    const list = nameIn("items");
    if (list !== undefined && "items" in node) {
      this.useOf(list).types.add("array");
      this.#itemNames.push([list, node.itemAs ?? DEFAULTS.itemAs]);
    }
    const selector = nameIn("value");
    for (const { branch } of traitsOf(node).blocks(node)) {
      if (selector !== undefined) this.#add(branch?.name, selector);
    }
    if ("threshold" in node) this.#add(node.threshold);
    if ("unsure" in node) this.#add(node.unsure?.below);
    if ("keep" in node) this.#add(node.keep?.atLeast);
    if ("maxItems" in node) this.#add(node.maxItems);
  }

  #readField(field: ReadingField): void {
    if (field.syntax === "code" || field.syntax === "condition") {
      this.#readJavaScript(field.value as string, field.syntax === "condition");
      return;
    }
    for (const path of pathsIn(field)) {
      for (const [index, step] of path.slice(1).entries()) this.#noteMember(path[index], step);
    }
  }

  #noteMember(owner: string | undefined, member: string | undefined): void {
    if (owner === undefined || member === undefined || member === "length") return;
    if (/^\d+$/.test(member)) this.useOf(owner).types.add("array");
    else this.useOf(owner).members.add(member);
  }

  #readJavaScript(text: string, isCondition = false): void {
    const root = parseJavaScript(text);
    const noteType = (node: AnyNode, type: "number" | "boolean"): void => {
      const name = nameOf(node);
      if (name !== undefined) this.useOf(name).types.add(type);
    };
    if (isCondition) noteType(root, "boolean");
    fullAncestor(root, (node, _, ancestors) => {
      this.#add(constantOf(node));
      if (node.type === "TemplateElement") this.#add(node.value.cooked ?? undefined);
      if (node.type === "Literal" && node.regex) this.#readPattern(node.regex.pattern);
      if (node.type === "MemberExpression") this.#readMember(node, ancestors.at(-2) as AnyNode);
      if (node.type === "UnaryExpression" && node.operator === "!") {
        noteType(node.argument, "boolean");
      }
      if (node.type === "LogicalExpression" && isCondition && node.operator !== "??") {
        for (const side of [node.left, node.right]) noteType(side, "boolean");
      }
      if (node.type !== "BinaryExpression") return;
      this.#add(constantOf(node.right), nameOf(node.left));
      this.#add(constantOf(node.left), nameOf(node.right));
      if (!NUMERIC.has(node.operator)) return;
      for (const side of [node.left, node.right]) noteType(side, "number");
    });
  }

  /** The words of a regular expression, such as `urgent` and `asap` in `/\b(urgent|asap)\b/`. */
  #readPattern(pattern: string): void {
    for (const word of pattern.replace(/\\./g, "|").match(/\p{L}[\p{L} ]*\p{L}/gu) ?? []) {
      this.#add(word);
    }
  }

  #readMember(node: AnyNode & { type: "MemberExpression" }, parent: AnyNode | undefined): void {
    const [owner, member] = [nameOf(node.object), fixedName(node.property, node.computed)];
    if (parent?.type !== "CallExpression" || parent.callee !== node) {
      this.#noteMember(owner, member);
    } else if (owner !== undefined) {
      this.useOf(owner).types.add(LIST_METHODS.has(member ?? "") ? "array" : "string");
      const [first] = parent.arguments;
      const item =
        first?.type === "ArrowFunctionExpression" && first.params[Number(member === "reduce")];
      if (item && item.type === "Identifier") this.#itemNames.push([owner, item.name]);
      const sought = constantOf(first);
      if (typeof sought === "string") this.useOf(owner).constants.push(sought);
    }
  }
}
