// Rounds of review: their reasons, their drafts, and what each draft changed.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Json } from "../../base/json.js";
import { directionOf } from "../../markup/direction.js";
import { type Entry, lineage } from "../../runs/tree/entry.js";
import { Values } from "./call-details.js";
import { differences, draftOf, isReviewed, type Passage } from "./drafts.js";
import type { LoadedRun } from "./loaded-run.js";
import { Mark, Section } from "./parts.js";
import { Text } from "./value.js";

export function Reasons({ reasons = [] }: Pick<Entry, "reasons">): JSX.Element {
  return (
    <ul class="reasons">
      {reasons.map((reason, index) => (
        <li key={index}>
          <Text text={reason} />
        </li>
      ))}
    </ul>
  );
}

export function Reviews({
  entry,
  onSelect,
}: {
  entry: Entry;
  onSelect(entry: Entry): void;
}): JSX.Element | null {
  const rounds = entry.children.filter(isReviewed);
  if (rounds.length === 0) return null;
  return (
    <Section title="Reviews">
      {rounds.map((round) => (
        <div key={round.address} class={`notice ${round.status}`}>
          <Mark status={round.status} />{" "}
          <button type="button" class="link" onClick={() => onSelect(round)}>
            {round.label}
          </button>{" "}
          {round.status === "complete" ? "accepted" : round.status}
          <Reasons reasons={round.reasons} />
        </div>
      ))}
    </Section>
  );
}

function Passages({ passages }: { passages: Passage[] }): JSX.Element {
  const dir = directionOf(passages.map(({ text }) => text).join(" "));
  return (
    <div class="text" dir={dir}>
      {passages.map(({ text, change }, index) => {
        const Tag = change === undefined ? "span" : change === "added" ? "ins" : "del";
        return (
          <Tag key={index} dir={dir}>
            {text}
          </Tag>
        );
      })}
    </div>
  );
}

function Difference({
  title,
  before,
  after,
}: {
  title: string;
  before?: Json;
  after?: Json;
}): JSX.Element | null {
  const parts = useMemo(() => differences(before, after), [JSON.stringify([before, after])]);
  if (before === undefined || after === undefined) return null;
  return (
    <Section title={title}>
      {parts.length === 0 && <p class="muted">Nothing.</p>}
      {parts.map(({ path, passages }) => (
        <div key={path} class="value difference">
          {path && <span class="key">{path}</span>}
          <Passages passages={passages} />
        </div>
      ))}
    </Section>
  );
}

/** For a round of review, or one of its checks. */
export function Drafts({ run, entry }: { run: LoadedRun; entry: Entry }): JSX.Element | null {
  const round = lineage(entry)[run.tree.isCheck(entry) ? 1 : 0];
  if (!round?.parent || !isReviewed(round)) return null;
  const rounds = round.parent.children.filter(isReviewed);
  const index = rounds.indexOf(round);
  const [earlier, draft, next] = [rounds[index - 1], round, rounds[index + 1]].map(
    (it) => it && draftOf(run, it),
  );
  return (
    <>
      <Values values={[["Draft", draft]]} />
      {next === undefined ? (
        <Difference title="What this draft changed" before={earlier} after={draft} />
      ) : (
        <Difference title="What the next draft changed" before={draft} after={next} />
      )}
    </>
  );
}
