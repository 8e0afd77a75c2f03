import { PAGE_LENGTH } from "../limits.js";
import type { Cursor, FeedLine, FeedPage } from "../protocol.js";

/** What a follower is told: events and results as JSON lines, in pages that fit a payload. */
export class Feed {
  readonly #lines: FeedLine[] = [];

  get end(): Cursor {
    return [this.#lines.length, 0];
  }

  add(line: FeedLine): void {
    this.#lines.push(line);
  }

  page([line, offset]: Cursor): FeedPage {
    let text = "";
    for (; line < this.#lines.length; line++, offset = 0) {
      const rest = `${JSON.stringify(this.#lines[line])}\n`.slice(offset);
      const room = PAGE_LENGTH - text.length;
      text += rest.slice(0, room);
      if (rest.length > room) return { text, next: [line, offset + room] };
    }
    return { text, next: [line, offset] };
  }
}
