// The input of slow code may be a whole state. A worker asks for a large one, which stores nothing.
import { defineQuery, setHandler } from "@temporalio/workflow";
import { sizeOf } from "../limits.js";
import { type Cursor, type FeedPage, INPUT_QUERY, type LargeInput } from "../protocol.js";
import { pageOf } from "./feed.js";

/** An input up to this size is sent whole, and so stays in the history. */
const WHOLE_BYTES = 64_000;

const readInput = defineQuery<FeedPage, [id: number, Cursor]>(INPUT_QUERY);

export class LargeInputs {
  readonly #inputs = new Map<number, object>();
  #count = 0;

  constructor() {
    setHandler(readInput, (id, cursor) =>
      pageOf(this.#inputs.has(id) ? [this.#inputs.get(id)] : [], cursor),
    );
  }

  /** Gives the work what to send for the input, which is kept for as long as the work takes. */
  async lend<Input extends object, T>(
    input: Input,
    work: (sent: Input | LargeInput) => Promise<T>,
  ): Promise<T> {
    if (sizeOf(input) <= WHOLE_BYTES) return work(input);
    const inputId = this.#count++;
    this.#inputs.set(inputId, input);
    return work({ inputId }).finally(() => this.#inputs.delete(inputId));
  }
}
