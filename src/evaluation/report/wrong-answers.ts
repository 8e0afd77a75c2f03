// A question's wrong answers on a page. A link to a confused pair hides the others, with no script.
import { plural } from "../../base/wording.js";
import { htmlText } from "../../markup/escape.js";
import type { WrongAnswer } from "../scores.js";
import { card, legend, MOST_ROWS } from "./cards.js";
import type { CaseMarkup } from "./case-markup.js";
import { caseName, decimal } from "./wording.js";

interface Pair {
  id: string;
  answers: WrongAnswer[];
}

const keyOf = (expected: unknown, answer: unknown): string =>
  JSON.stringify([String(expected), String(answer)]);

const mistake = ({ expected, answer }: WrongAnswer): string =>
  `expected <strong>${htmlText(String(expected))}</strong>, answered <strong>${htmlText(String(answer))}</strong>`;

export class WrongAnswers {
  /** The most confident, and the most confident of each pair, so that no link leads to nothing. */
  readonly listed: WrongAnswer[];
  readonly #pairs = new Map<string, Pair>();
  readonly #isListed: Set<WrongAnswer>;

  /** `id` is the list's own on the page. */
  constructor(
    private readonly id: string,
    private readonly all: WrongAnswer[],
  ) {
    for (const wrong of all) {
      const key = keyOf(wrong.expected, wrong.answer);
      const pair = this.#pairs.get(key) ?? { id: `${id}-${this.#pairs.size}`, answers: [] };
      this.#pairs.set(key, pair);
      pair.answers.push(wrong);
    }
    const share = Math.ceil(MOST_ROWS / this.#pairs.size);
    const ofPairs = [...this.#pairs.values()].flatMap(({ answers }) => answers.slice(0, share));
    this.#isListed = new Set([...all.slice(0, MOST_ROWS), ...ofPairs]);
    this.listed = all.filter((wrong) => this.#isListed.has(wrong));
  }

  /** `markup` as a link to the cases of a pair, if the pair is a confusion. */
  readonly link = (expected: unknown, answer: unknown, markup: string): string => {
    const pair = this.#pairs.get(keyOf(expected, answer));
    return pair ? `<a href="#${pair.id}">${markup}</a>` : markup;
  };

  get style(): string {
    return [...this.#pairs.values()]
      .map(({ id }) => `#${id}:target ~ .cases > .${id} { display: block; }\n`)
      .join("");
  }

  cards(markup: CaseMarkup): string[] {
    const { id, all, listed } = this;
    if (all.length === 0) return [];
    const filters = [...this.#pairs.values()].map(({ id: pairId, answers }) => {
      const shown = answers.filter((wrong) => this.#isListed.has(wrong)).length;
      const count = shown < answers.length ? `${shown} of the ${answers.length}` : `the ${shown}`;
      return `<p class="filter" id="${pairId}">Only ${count} that ${mistake(answers[0] as WrongAnswer)}. <a href="#${id}">Show all</a></p>`;
    });
    const cases = listed.map((wrong) => {
      const { expected, answer, confidence, local } = wrong;
      const heading = `<strong>${htmlText(caseName(wrong))}</strong> <span>${this.link(expected, answer, mistake(wrong))}</span> <span class="muted">confidence ${decimal(confidence, 2)}${local ? ", from a learned judge" : ""}</span>`;
      return `<article class="${this.#pairs.get(keyOf(expected, answer))?.id}"><p>${heading}</p>${markup.of(wrong)}</article>`;
    });
    const more = all.length - listed.length;
    const whole = card(
      `${plural(all.length, "wrong answer")}, the most confident first`,
      ...filters,
      `<div class="cases" tabindex="0">${cases.join("\n")}</div>`,
      more > 0 ? legend(`And ${more} more, which --json lists.`) : "",
    );
    return [`<div id="${id}">${whole}</div>`];
  }
}
