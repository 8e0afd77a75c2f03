import { fitsPattern, matchesWildcard } from "../../base/wildcard.js";

const MOST_ALTERNATIVES = 256;

/** `*.{js,ts}` to `*.js` and `*.ts`. */
function alternativesOf(glob: string): string[] {
  const done: string[] = [];
  const open = [glob];
  for (let next = open.pop(); next !== undefined; next = open.pop()) {
    const group = /\{([^{}]*)\}/.exec(next);
    if (!group) {
      done.push(next);
      continue;
    }
    const [before, after] = [next.slice(0, group.index), next.slice(group.index + group[0].length)];
    for (const option of (group[1] as string).split(",")) open.push(before + option + after);
    if (done.length + open.length > MOST_ALTERNATIVES) {
      throw new Error(`The pattern has more than ${MOST_ALTERNATIVES} alternatives.`);
    }
  }
  return done;
}

/** A test of relative paths. A glob with no `/` is for a file's name, at any depth. */
export function globMatcher(glob: string): (path: string) => boolean {
  const patterns = alternativesOf(glob).map((one) =>
    one.includes("/") ? one.split("/").filter((part) => part && part !== ".") : ["**", one],
  );
  return (path) =>
    patterns.some((pattern) => fitsPattern(pattern, path.split("/"), "**", matchesWildcard));
}
