// JSON for reading: text keeps its lines, and whatever is long or deep waits to be asked for.

import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { type FileReference, isFileReference } from "../../base/file-reference.js";
import type { Json } from "../../base/json.js";
import { headOf } from "../../base/printable.js";
import { plural } from "../../base/wording.js";
import { directionOf, hasRightToLeft } from "../../markup/direction.js";
import { Folded, useMore } from "./parts.js";
import { SignedIn } from "./sign-in.js";

const OPEN_DEPTH = 4;

/** Text with any right-to-left writing is set line by line, as a reply may mix prose and code. */
export function Text({ text, first = 800 }: { text: string; first?: number }): JSX.Element {
  const [shown, more] = useMore(text.length, first, "characters");
  const head = headOf(text, shown);
  const line = (content: string, index: number): JSX.Element => (
    <span key={index} class="line" dir={directionOf(content)}>
      {content}
    </span>
  );
  return (
    <span class="text">
      {hasRightToLeft(head) ? head.split(/(?<=\n)/).map(line) : head}
      {more && <> {more}</>}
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

function sizeText(bytes: number): string {
  if (bytes < 1024) return plural(bytes, "byte");
  return bytes < 1024 ** 2
    ? `${Math.round(bytes / 1024)} KB`
    : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

function FileValue({ file }: { file: FileReference }): JSX.Element {
  // An exported page has the run written into it, and no server to ask for the bytes.
  const isExported = useContext(SignedIn).may.length === 0;
  const href = `v1/files/${file.$file}?${new URLSearchParams({ name: file.name })}`;
  return (
    <span class="file" title={`SHA-256 ${file.$file}`}>
      {isExported ? (
        <strong>{file.name}</strong>
      ) : (
        <a href={href} download>
          {file.name}
        </a>
      )}{" "}
      <span class="key">
        {file.mediaType}, {sizeText(file.size)}
      </span>
    </span>
  );
}

function Nested({ value, depth }: { value: Json; depth: number }): JSX.Element {
  if (isFileReference(value) && Object.keys(value).length === 4) return <FileValue file={value} />;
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

/** Each string is a text of its own, so that one in Arabic does not turn its line around. */
function JsonText({ value }: { value: unknown }): JSX.Element {
  const text = JSON.stringify(value, null, 2);
  const [shown, more] = useMore(text.length, 100_000, "characters");
  const head = headOf(text, shown);
  return (
    <pre>
      {hasRightToLeft(head) ? head.split(/("[^"\\]*(?:\\.[^"\\]*)*")/) : head} {more}
    </pre>
  );
}

export function Exact({ title, value }: { title: string; value: unknown }): JSX.Element {
  return <Folded title={title} content={() => <JsonText value={value} />} />;
}
