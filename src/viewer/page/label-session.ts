// One sitting at the labelling page: the questions so far, where one is among them, and what is stored.
import { messageOf } from "../../base/errors.js";
import type { LabelCase, LabelQueue } from "../replies.js";
import { request, withQuery } from "./api.js";
import { type Label, storeLabel } from "./labels.js";

/** One question of one case. */
export type Step = LabelCase["asked"][number] & { of: LabelCase; label?: Label };

const keyOf = ({ runId, address }: LabelCase, id: string): string =>
  JSON.stringify([runId, address, id]);

export class LabelSession {
  readonly steps: Step[] = [];
  /** Past the last step while more are loaded, and when there are no more. */
  index = 0;
  cases = 0;
  isLoading = false;
  problem?: string;
  #labelledElsewhere = 0;
  /** Each label that was given, with the one that it replaced. */
  readonly #undoable: { step: Step; before?: Label }[] = [];
  readonly #stored = new Map<Step, Label | undefined>();
  /** Requests go one at a time, so that keys can run ahead of them and still count in order. */
  #requests = Promise.resolve();
  #unsaved = 0;

  constructor(
    private readonly judge: { workflow: string; node: string },
    private readonly onChange: () => void,
  ) {}

  get step(): Step | undefined {
    return this.steps[this.index];
  }

  get labelled(): number {
    return this.#labelledElsewhere + this.#seen.length - this.skipped;
  }

  /** The cases here that still lack a label. */
  get skipped(): number {
    return new Set(this.steps.flatMap(({ of, label }) => (label === undefined ? [of] : []))).size;
  }

  get isSaving(): boolean {
    return this.#unsaved > 0;
  }

  get canUndo(): boolean {
    return this.#undoable.length > 0;
  }

  get #seen(): LabelCase[] {
    return [...new Set(this.steps.map(({ of }) => of))];
  }

  goTo(index: number): void {
    this.index = Math.max(0, Math.min(index, this.steps.length));
    if (!this.step && !this.isLoading) this.#loadMore();
    this.onChange();
  }

  give(label: Label): void {
    const { step } = this;
    if (!step) return;
    this.#undoable.push({ step, before: step.label });
    this.#store(step, label);
    this.goTo(this.index + 1);
  }

  undo(): void {
    const last = this.#undoable.pop();
    if (!last) return;
    this.#store(last.step, last.before);
    this.goTo(this.steps.indexOf(last.step));
  }

  #store(step: Step, label: Label | undefined): void {
    step.label = label;
    this.problem = undefined;
    this.#unsaved++;
    this.#requests = this.#requests.then(async () => {
      try {
        await storeLabel(step.of, step.id, label ?? null);
        this.#stored.set(step, label);
      } catch (error) {
        if (step.label === label) step.label = this.#stored.get(step);
        this.index = Math.min(this.index, this.steps.indexOf(step));
        this.problem = `The label was not stored. ${messageOf(error)}`;
      }
      this.#unsaved--;
      this.onChange();
    });
  }

  #loadMore(): void {
    this.isLoading = true;
    this.#requests = this.#requests.then(async () => {
      try {
        this.#add(await request(withQuery("api/labels", { ...this.judge, skip: this.skipped })));
      } catch (error) {
        this.problem ??= messageOf(error);
      }
      this.isLoading = false;
      this.onChange();
    });
  }

  #add({ cases, labelled, next }: LabelQueue): void {
    this.cases = cases;
    this.#labelledElsewhere = labelled - (this.#seen.length - this.skipped);
    const known = new Set(this.steps.map(({ of, id }) => keyOf(of, id)));
    for (const of of next) {
      for (const asked of of.asked) {
        if (!known.has(keyOf(of, asked.id))) this.steps.push({ ...asked, of });
      }
    }
  }
}
