// Keeps tools' results to a size that a model can take, and says so when something is left out.

export const RESULT_CHARACTERS = 30_000;

// Half of a surrogate pair is not text, and providers refuse a request that holds one.
export function firstCharacters(text: string, count: number): string {
  return text.slice(0, count).replace(/[\uD800-\uDBFF]$/, "");
}

export function lastCharacters(text: string, count: number): string {
  return text.slice(-count).replace(/^[\uDC00-\uDFFF]/, "");
}

/** As many lines as fit. The rest are never produced, so a search stops early. */
export async function cappedLines(
  lines: AsyncIterable<string> | Iterable<string>,
  advice: string,
): Promise<string> {
  const kept: string[] = [];
  let size = 0;
  for await (const line of lines) {
    size += line.length + 1;
    if (size > RESULT_CHARACTERS) {
      kept.push(`[Truncated after ${kept.length} lines. ${advice}]`);
      break;
    }
    kept.push(line);
  }
  return kept.join("\n");
}

/**
 * Collects a stream's start and end, where a program says what it does and how it went. `clean`
 * sees the text before any cut, so no cut can leave it half of what it looks for.
 */
export function cappedStream(clean: (text: string) => string): {
  add(chunk: string): void;
  text(): string;
} {
  const half = RESULT_CHARACTERS / 2;
  let head = "";
  let rest = "";
  let dropped = 0;

  function cut(): void {
    rest = clean(rest);
    if (head.length + rest.length <= RESULT_CHARACTERS) return;
    if (!head) {
      head = firstCharacters(rest, half);
      rest = rest.slice(head.length);
    }
    const tail = lastCharacters(rest, half);
    dropped += rest.length - tail.length;
    rest = tail;
  }

  return {
    add(chunk) {
      rest += chunk;
      if (rest.length > 4 * RESULT_CHARACTERS) cut();
    },
    text() {
      cut();
      return dropped > 0
        ? `${head}\n[Truncated: ${dropped} characters left out.]\n${rest}`
        : head + rest;
    },
  };
}
