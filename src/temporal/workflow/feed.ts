import { createCompactor } from "../../protocol/compact-events.js";
import { PAGE_LENGTH } from "../limits.js";
import type { Cursor, FeedLine, FeedPage } from "../protocol.js";

/** As much of the values, as JSON lines from the cursor on, as fits a payload. */
export function pageOf(lines: readonly unknown[], [line, offset]: Cursor): FeedPage {
  let text = "";
  for (; line < lines.length; line++, offset = 0) {
    const rest = `${JSON.stringify(lines[line])}\n`.slice(offset);
    const room = PAGE_LENGTH - text.length;
    text += rest.slice(0, room);
    if (rest.length > room) return { text, next: [line, offset + room] };
  }
  return { text, next: [line, offset] };
}

/** What a follower is told: events and results. */
export class Feed {
  /** For clients of the first release, which do not know the compact form. */
  readonly #whole: FeedLine[] = [];
  readonly #compact: FeedLine[] = [];
  #compactor = createCompactor();

  get end(): Cursor {
    return [this.#whole.length, 0];
  }

  add(line: FeedLine): void {
    // A follower may begin at any walk.
    if (line.type === "run.start") this.#compactor = createCompactor();
    this.#whole.push(line);
    this.#compact.push(this.#compactor(line));
  }

  page(cursor: Cursor, compact = false): FeedPage {
    return pageOf(compact ? this.#compact : this.#whole, cursor);
  }
}
