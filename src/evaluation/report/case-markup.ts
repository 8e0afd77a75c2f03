// Whole cases on a page. A long value that several of them have, such as a policy, is written once.
import { type Json, toText } from "../../base/json.js";
import { shortened } from "../../base/printable.js";
import { htmlText } from "../../markup/escape.js";
import type { WrongAnswer } from "../scores.js";
import { card } from "./cards.js";
import type { Field } from "./case-fields.js";

const LONGEST_REPEATED = 300;
const PREVIEW = 70;

/** A list is numbered from 0, as a pick's and a sift's items are. */
function valueMarkup(value: Json): string {
  if (!Array.isArray(value) || value.length === 0) return htmlText(toText(value));
  return `<ol start="0">${value.map((item) => `<li>${htmlText(toText(item))}</li>`).join("")}</ol>`;
}

const row = ({ key, kind }: Field, markup: string): string =>
  `<div${kind ? ` class="${kind}"` : ""}><dt>${htmlText(key)}</dt><dd>${markup}</dd></div>`;

/** What comes first is what the reader came for, so it stays in place even if it is shown twice. */
const repeatable = (fields: Field[]): Field[] =>
  fields.filter(({ kind }, position) => kind === "constant" || (kind !== "item" && position > 0));

export class CaseMarkup {
  /** By their text. */
  readonly #shared = new Map<string, { id: string; field: Field }>();

  constructor(private readonly cases: Map<WrongAnswer, Field[]>) {
    const seen = new Set<string>();
    for (const field of [...cases.values()].flatMap(repeatable)) {
      const text = toText(field.value);
      if (text.length <= LONGEST_REPEATED) continue;
      if (seen.has(text) && !this.#shared.has(text))
        this.#shared.set(text, { id: `value-${this.#shared.size}`, field });
      seen.add(text);
    }
  }

  of(answer: WrongAnswer): string {
    const fields = this.cases.get(answer) ?? [];
    const linkable = new Set(repeatable(fields));
    const rows = fields.map((field) => {
      const text = toText(field.value);
      const shared = linkable.has(field) && this.#shared.get(text);
      if (!shared) return row(field, valueMarkup(field.value));
      const preview = htmlText(shortened(text.replace(/\s+/g, " "), PREVIEW));
      return row(field, `${preview} <a href="#${shared.id}">Read all</a>`);
    });
    return `<dl class="fields">${rows.join("")}</dl>`;
  }

  sharedCards(): string[] {
    const values = [...this.#shared.values()].map(
      ({ id, field: { key, value } }) =>
        `<dl class="fields" id="${id}">${row({ key, value }, valueMarkup(value))}</dl>`,
    );
    return values.length > 0 ? [card("Long values that several cases share", ...values)] : [];
  }
}
