// What observers are shown of a reply while it arrives: its text, without thoughts or keys.
import { type Hidden, streamRedactor } from "../../base/secrets.js";
import { isStillThinking, withoutLeadingThoughts } from "./reply-text.js";

export interface Deltas {
  push(text: string): void;
  /** For a reply that has ended well. Shows what was held back in case it began a key. */
  end(): void;
}

export function createDeltas(secrets: Hidden, onDelta: (delta: { text: string }) => void): Deltas {
  const keys = streamRedactor(secrets);
  /** All the text so far, until the answer has begun. */
  let opening: string | undefined = "";
  function show(text: string): void {
    if (text) onDelta({ text });
  }
  return {
    push(text) {
      if (opening === undefined) return show(keys.push(text));
      opening += text;
      if (isStillThinking(opening)) return;
      show(keys.push(withoutLeadingThoughts(opening)));
      opening = undefined;
    },
    end: () => show(keys.push(withoutLeadingThoughts(opening ?? "")) + keys.end()),
  };
}
