// Telling the user of a setting that the AI SDK changed or left out.
import { isObject, type JsonObject, mapValues } from "../../base/json.js";
import { redactMessage } from "../../base/secrets.js";
import { quote } from "../../base/wording.js";
import type { CallOptions, Chat, Generated } from "./chat.js";

/** A copy that keeps in `unread` the path of each property that nobody has read yet. */
function notingReads(options: JsonObject, unread: Set<string>, prefix = ""): JsonObject {
  const copy = {};
  for (const [key, value] of Object.entries(options)) {
    const path = prefix + key;
    let watched: unknown;
    unread.add(path);
    Object.defineProperty(copy, key, {
      enumerable: true,
      configurable: true,
      get() {
        unread.delete(path);
        watched ??= isObject(value) ? notingReads(value, unread, `${path}.`) : value;
        return watched;
      },
      set(changed) {
        watched = changed;
      },
    });
  }
  return copy;
}

/**
 * A provider's package drops an option that it does not know, with no warning, and exports no list of
 * those that it does. So the unknown ones are those that are still `unread` after a request.
 */
export function watchOptions(given: CallOptions): { options: CallOptions; unread: Set<string> } {
  const unread = new Set<string>();
  const providerOptions = mapValues(given.providerOptions ?? {}, (options) =>
    notingReads(options as JsonObject, unread),
  );
  return { options: { ...given, providerOptions }, unread };
}

/** Warns once of each of the user's settings, and never of one that Docket chose. */
export function warnOfDropped(chat: Chat, { warnings = [] }: Generated, unread: Set<string>): void {
  const { name, notes, options = {}, temperature } = chat;
  const plain = (text: string): string => text.replaceAll("_", "").toLowerCase();
  const settings = [...Object.keys(options), ...(temperature === undefined ? [] : ["temperature"])];
  const isUsers = (text: string): boolean => settings.some((it) => plain(text).includes(plain(it)));
  const reported = warnings.map((warning) => {
    const { feature, details, message } = warning as Record<string, string | undefined>;
    return message ?? (details ? `${feature}: ${details}` : `${feature} is not supported.`);
  });
  const unknown = [...unread]
    .filter(isUsers)
    .map((path) => `Its provider has no option ${quote(path)}.`);
  for (const text of [...reported.filter(isUsers), ...unknown]) {
    if (notes.warned.has(text)) continue;
    notes.warned.add(text);
    process.emitWarning(
      redactMessage(`A setting for ${name} was not sent as written. ${text}`, chat.secrets),
      "DocketWarning",
    );
  }
}
