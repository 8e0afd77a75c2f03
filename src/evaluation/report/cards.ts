// The parts that an evaluation's page is made of.
import { htmlText } from "../../markup/escape.js";
import { figureColumns, type Table } from "./wording.js";

export const MOST_ROWS = 1000;

export const card = (heading: string, ...parts: string[]): string =>
  `<section class="card"><h3>${htmlText(heading)}</h3>${parts.join("\n")}</section>`;
export const pair = (...cards: string[]): string => `<div class="pair">${cards.join("\n")}</div>`;
export const legend = (markup: string): string => `<p class="legend">${markup}</p>`;
export const note = (text: string): string => `<p class="card note">${htmlText(text)}</p>`;

/** `markupOf` turns a cell into markup. */
export function table(
  whole: Table,
  markupOf: (cell: string, row: string[]) => string = htmlText,
): string {
  const rows = whole.slice(0, MOST_ROWS + 1);
  const isFigure = figureColumns(rows);
  const lines = rows.map((row, index) => {
    const tag = index === 0 ? "th" : "td";
    const cells = row.map(
      (cell, column) =>
        `<${tag}${isFigure[column] ? ' class="figure"' : ""}>${markupOf(cell, row)}</${tag}>`,
    );
    return `<tr>${cells.join("")}</tr>`;
  });
  const more = whole.length - rows.length;
  const rest = more > 0 ? legend(`And ${more} more, which --json lists.`) : "";
  return `<div class="scroll" tabindex="0"><table>${lines.join("\n")}</table></div>${rest}`;
}
