// The lines in which two texts differ, short enough to read however long the texts are.
import { headOf, shortened } from "../base/printable.js";

const MOST_LINES = 40;
const WIDTH = 240;
/** How much of a long line is shown before its first changed character. */
const LEAD = 80;

/** Lines that were replaced, and the line before them. */
interface Hunk {
  context?: string;
  removed: string[];
  added: string[];
}

/** The nearest line that the two lists share from these places on, as how many each skips to it. */
function nextShared(before: string[], after: string[], i: number, j: number): [number, number] {
  const [seenBefore, seenAfter] = [new Map<string, number>(), new Map<string, number>()];
  for (let step = 0; i + step < before.length || j + step < after.length; step++) {
    const [old, fresh] = [before[i + step], after[j + step]];
    // Blank lines occur everywhere, so two of them are no sign that the texts agree again.
    if (old && !seenBefore.has(old)) seenBefore.set(old, step);
    if (fresh && !seenAfter.has(fresh)) seenAfter.set(fresh, step);
    if (old && seenAfter.has(old)) return [step, seenAfter.get(old) as number];
    if (fresh && seenBefore.has(fresh)) return [seenBefore.get(fresh) as number, step];
  }
  return [before.length - i, after.length - j];
}

function* hunksOf(before: string[], after: string[]): Generator<Hunk> {
  for (let i = 0, j = 0; i < before.length || j < after.length; ) {
    if (before[i] === after[j]) {
      [i, j] = [i + 1, j + 1];
      continue;
    }
    const [gone, come] = nextShared(before, after, i, j);
    const [removed, added] = [before.slice(i, i + gone), after.slice(j, j + come)];
    while (removed.length > 0 && removed.at(-1) === added.at(-1)) {
      removed.pop();
      added.pop();
    }
    yield { context: before[i - 1], removed, added };
    [i, j] = [i + gone, j + come];
  }
}

/** The part of a line around its first difference from the line that it is compared with. */
function excerpt(line: string, other = ""): string {
  let column = 0;
  while (column < line.length && line[column] === other[column]) column++;
  const start = column > WIDTH - LEAD ? headOf(line, column - LEAD).length : 0;
  const shown = shortened(line.slice(start), WIDTH).replaceAll("\r", "\\r");
  return `${start > 0 ? "…" : ""}${shown}`;
}

export function textDiff(expected: string, actual: string): string[] {
  const hunks = [...hunksOf(expected.split("\n"), actual.split("\n"))];
  const lines = hunks.flatMap(({ context, removed, added }) => [
    ...(context ? [`  ${excerpt(context)}`] : []),
    ...firstOf(removed.map((line, index) => `- ${excerpt(line, added[index])}`)),
    ...firstOf(added.map((line, index) => `+ ${excerpt(line, removed[index])}`)),
  ]);
  return firstOf(lines, MOST_LINES);
}

function firstOf(lines: string[], most = MOST_LINES / 4): string[] {
  if (lines.length <= most + 1) return lines;
  return [...lines.slice(0, most), `  … ${lines.length - most} more lines`];
}
