import type { CompletionItemKind } from "vscode-languageserver";

export interface Suggestion {
  label: string;
  kind: CompletionItemKind;
  detail?: string;
  documentation?: string;
  /** What to write, if that is not the label. */
  insert?: string;
  /** How many characters it replaces before what is `typed`, such as a dot that becomes a bracket. */
  reachesBack?: number;
}

export interface Suggestions {
  /** The text before the cursor that a suggestion replaces. */
  typed: string;
  /** The most useful first. */
  items: Suggestion[];
}

export const NOTHING: Suggestions = { typed: "", items: [] };
