// The evaluator's variables. Names are resolved to slots when the code is compiled.
import type { AnyNode } from "acorn";
import { fixedName, namesIn } from "../../language/code.js";
import { type Evaluation, handOver } from "./values.js";

type Assign = (run: Evaluation, value: unknown) => void;

export class Scope {
  /** A name has no slot until its declaration is reached. Reading it before is an error. */
  readonly #slots = new Map<string, number | undefined>();
  readonly #counter: { slots: number };

  constructor(
    declared: AnyNode[],
    private readonly outer?: Scope,
  ) {
    this.#counter = outer ? outer.#counter : { slots: 0 };
    for (const { name } of declared.flatMap(namesIn)) this.#slots.set(name, undefined);
  }

  /** Undefined for a global. */
  slotOf(name: string): number | undefined {
    return this.#slots.has(name) ? (this.#slots.get(name) ?? handOver()) : this.outer?.slotOf(name);
  }

  /** Compiles one of the patterns that the scope was made with, whose names can then be read. */
  bind(pattern: AnyNode): Assign {
    if (pattern.type === "Identifier") {
      const slot = this.#counter.slots++;
      this.#slots.set(pattern.name, slot);
      return (run, value) => {
        run.slots[slot] = value;
      };
    }
    if (pattern.type === "ArrayPattern") {
      const items = pattern.elements.map((element) => element && this.bind(element));
      return (run, list) => {
        if (!Array.isArray(list)) handOver();
        for (const [index, assign] of items.entries()) assign?.(run, run.property(list, index));
      };
    }
    if (pattern.type !== "ObjectPattern" || pattern.properties.length === 0) handOver();
    const properties = pattern.properties.map((property) => {
      if (property.type !== "Property" || property.computed) handOver();
      return { key: fixedName(property.key, false), assign: this.bind(property.value) };
    });
    return (run, object) => {
      for (const { key, assign } of properties) assign(run, run.property(object, key));
    };
  }
}
