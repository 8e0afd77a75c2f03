import {
  type CompletionItem,
  CompletionItemKind,
  type Position,
  TextEdit,
} from "vscode-languageserver";
import { isObject, member, valueAt } from "../../base/json.js";
import type { Project } from "../project.js";
import type { Format } from "../text/format.js";
import { describeField, keyword, propertyNames, requiredNames, schemasAt } from "../text/schema.js";
import { type Cursor, findCursor } from "./cursor.js";
import { modelNames } from "./host-names.js";
import { completeInScenarios } from "./scenarios.js";
import { NOTHING, type Suggestion, type Suggestions } from "./suggestion.js";
import { completeInWorkflow } from "./workflow.js";

/** The keys that the mapping's schema lists, the required ones first. */
function schemaKeys(format: Format, { document, path }: Cursor): Suggestion[] {
  const owner = schemasAt(format, document, path);
  const required = requiredNames(owner);
  const keys = propertyNames(owner).sort(
    (a, b) => Number(required.includes(b)) - Number(required.includes(a)),
  );
  return keys.map((label) => ({
    label,
    kind: CompletionItemKind.Property,
    detail: required.includes(label) ? "required" : undefined,
    documentation: describeField(schemasAt(format, document, [...path, label])),
  }));
}

function schemaValues(format: Format, { document, path }: Cursor): Suggestion[] {
  const field = schemasAt(format, document, path);
  const options =
    keyword(field, "enum") ??
    keyword(field, "const") ??
    (keyword(field, "type") === "boolean" ? [true, false] : []);
  return [options].flat().map((option, index) => ({
    label: String(option),
    kind: CompletionItemKind.EnumMember,
    documentation: member(keyword(field, "enumDescriptions"), index) as string | undefined,
  }));
}

function completeInConfig(
  _project: Project,
  _file: string,
  { document, path, isKey, before }: Cursor,
): Suggestions {
  const isModel = !isKey && path.length > 1 && (path[0] === "models" || path[0] === "aliases");
  return isModel ? { typed: before, items: modelNames(document) } : NOTHING;
}

const COMPLETERS = {
  workflow: completeInWorkflow,
  scenarios: completeInScenarios,
  config: completeInConfig,
};

export function complete(
  project: Project,
  file: string,
  format: Format,
  position: Position,
): CompletionItem[] {
  const document = project.document(file);
  const [text, offset] = [document.getText(), document.offsetAt(position)];
  const found = findCursor(text, offset);
  if (!found) return [];
  const line = document.getText({ start: { ...position, character: 0 }, end: position });
  const [word = "", colon] =
    /^([\p{L}\p{N}_$-]*)(?=(["']?\s*:)?)/u.exec(text.slice(offset))?.slice(1) ?? [];

  function suggest(cursor: Cursor): Suggestions {
    const own = COMPLETERS[format](project, file, cursor);
    const listed =
      own.items.length > 0
        ? []
        : cursor.isKey
          ? schemaKeys(format, cursor)
          : schemaValues(format, cursor);
    const { typed, items } = listed.length > 0 ? { typed: cursor.before, items: listed } : own;
    const isPlaceholder = format === "workflow" && own.items.length > 0;
    if (!cursor.isKey || isPlaceholder) return { typed, items };
    const owner = valueAt(cursor.document, cursor.path);
    const unused = items.filter(({ label }) => !isObject(owner) || !Object.hasOwn(owner, label));
    const needsColon = cursor.style === "PLAIN" && colon === undefined;
    return {
      typed,
      items: unused.map((item) => (needsColon ? { ...item, insert: `${item.label}: ` } : item)),
    };
  }

  // A word alone on its line parses as a value, although it may be a mapping's first key.
  const mayBeKey =
    !found.isKey &&
    found.style === "PLAIN" &&
    /^[\s-]*$/.test(line.slice(0, line.length - found.before.length));
  const asKey = mayBeKey ? suggest({ ...found, isKey: true }) : NOTHING;
  const { typed, items } = asKey.items.length > 0 ? asKey : suggest(found);
  if (!line.endsWith(typed)) return [];
  const unique = items.filter(
    ({ label }, index) => items.findIndex((other) => other.label === label) === index,
  );
  return unique.map(({ insert, reachesBack = 0, ...item }, index) => {
    const start = offset - typed.length - reachesBack;
    const range = {
      start: document.positionAt(start),
      end: document.positionAt(offset + word.length),
    };
    return {
      ...item,
      textEdit: TextEdit.replace(range, insert ?? item.label),
      filterText: text.slice(start, start + reachesBack) + item.label,
      sortText: String(index).padStart(4, "0"),
    };
  });
}
