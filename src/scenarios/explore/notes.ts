// What limited a search, in words.
import { formatPosition } from "../../base/diagnostic.js";
import { sameJson } from "../../base/json.js";
import { plural, quote } from "../../base/wording.js";
import type { Node } from "../../language/definition.js";
import { keysReadBy, readingFields } from "../../language/reads.js";
import { objectWith } from "./guesses.js";
import type { Search } from "./search.js";
import type { Subject } from "./subject.js";
import { MOST_STEPS } from "./trial.js";

export function notesOn(search: Search, allowed: number, subject: Subject): string[] {
  const nodeAt = (name: string): Node => subject.nodes.get(name)?.node as Node;
  const about = (name: string, text: string) => `${formatPosition(nodeAt(name).position)} ${text}`;
  const notes = [
    ...[...search.guessed].map(([tool, name]) =>
      about(
        name,
        `Nothing says what ${quote(tool)} gives, so that was guessed, and no finding that rests on the guess is reported. Give ${quote(name)} an "out" schema.`,
      ),
    ),
    ...[...search.unanswered].map((name) =>
      about(
        name,
        `No value was found that fits the schema of ${quote(name)}. If there is one, put it in a scenario beside the workflow.`,
      ),
    ),
  ];
  const fields = [...subject.nodes.values()].flatMap(({ node }) => readingFields(node));
  const readsInput = !sameJson(subject.inputSchema, objectWith([])) || !keysReadBy(fields);
  if (subject.workflow.definition.input === undefined && readsInput) {
    notes.push(
      'The workflow has no "input" schema, so its input was guessed, and no failure that rests on the guess is reported.',
    );
  }
  if (search.brokenOff > 0) {
    notes.push(`${plural(search.brokenOff, "run")} passed ${MOST_STEPS} steps, and stopped there.`);
  }
  if (search.runs < allowed) {
    const cause = search.timeouts > 0 ? "code ran out of time or memory" : "the runs were long";
    notes.push(`The search ended after ${plural(search.runs, "run")}, as ${cause}.`);
  }
  return notes;
}
