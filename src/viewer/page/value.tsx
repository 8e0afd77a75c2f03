// JSON for reading: text keeps its lines, and whatever is long or deep waits to be asked for.
import type { JSX } from "preact";
import type { Json } from "../../base/json.js";
import { plural } from "../../base/wording.js";
import { Folded, useMore } from "./parts.js";

const OPEN_DEPTH = 4;

export function Text({ text, first = 800 }: { text: string; first?: number }): JSX.Element {
  const [shown, more] = useMore(text.length, first, "characters");
  return (
    <span class="text">
      {text.slice(0, shown)} {more}
    </span>
  );
}

function Members({ members, depth }: { members: [string, Json][]; depth: number }): JSX.Element {
  const [shown, more] = useMore(members.length, 20);
  return (
    <div class="members">
      {members.slice(0, shown).map(([key, value]) => (
        <div key={key}>
          <span class="key">{key}</span> <Nested value={value} depth={depth + 1} />
        </div>
      ))}
      {more}
    </div>
  );
}

function Nested({ value, depth }: { value: Json; depth: number }): JSX.Element {
  if (typeof value === "string" && value !== "") return <Text text={value} />;
  const members = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (members.length === 0) return <code class="literal">{JSON.stringify(value)}</code>;
  if (depth < OPEN_DEPTH) return <Members members={members} depth={depth} />;
  const title = plural(members.length, Array.isArray(value) ? "item" : "key");
  return <Folded title={title} content={() => <Members members={members} depth={1} />} />;
}

export function Value({ value }: { value: Json }): JSX.Element {
  return (
    <div class="value">
      <Nested value={value} depth={0} />
    </div>
  );
}

export function Exact({ title, value }: { title: string; value: unknown }): JSX.Element {
  const content = (): JSX.Element => (
    <pre>
      <Text text={JSON.stringify(value, null, 2)} first={100_000} />
    </pre>
  );
  return <Folded title={title} content={content} />;
}
