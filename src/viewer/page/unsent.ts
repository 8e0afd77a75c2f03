// Answers that are typed and not yet stored, and notices of those that never will be.
import type { Json } from "../../base/json.js";
import type { Fate, ListedQuestion, Refusal } from "../replies.js";
import { request, withQuery } from "./api.js";
import { fieldOf } from "./fields.js";
import { type FormValues, readField, readJson } from "./form-values.js";
import { TabStorage } from "./tab-storage.js";

export type Asked = Pick<ListedQuestion, "runId" | "workflow" | "address" | "question" | "out">;

export interface Unsent {
  asked: Asked;
  form: FormValues;
  /** What was written under "Write JSON", until the form is changed. */
  json?: string;
  asJson?: boolean;
}

export interface Notice {
  asked: Asked;
  fate: Fate;
  /** What this tab would have answered. */
  unused?: Json;
}

export const ROOT_NAME = "answer";

export const unsent = new TabStorage<Unsent>("docket.unsent");
export const notices = new TabStorage<Notice>("docket.notices");
/** The keys of the answers on their way, whose own replies will tell what became of them. */
export const sending = new Set<string>();

/** With the question itself, as a deleted run's id can be used again. */
export const keyOf = ({ runId, address, question, out }: Asked): string =>
  JSON.stringify([runId, address, question, out]);

/** Throws if what should be JSON is not. */
export function answerIn(
  { asked, form, json = "", asJson }: Unsent,
  blanks?: string[],
): Json | undefined {
  if (!asJson) return readField(fieldOf(asked.out), ROOT_NAME, form, blanks);
  return json.trim() === "" ? undefined : readJson("The answer", json);
}

function typedIn(draft: Unsent): Json | undefined {
  try {
    return answerIn(draft);
  } catch {
    return draft.json ?? Object.values(draft.form).flat().join("\n");
  }
}

/** Leaves a notice in the place of the draft, unless the server says that its question is open. */
export async function noteIfClosed(draft: Unsent, refusal?: Refusal): Promise<boolean> {
  const { asked } = draft;
  const fate: Fate =
    refusal?.value !== undefined
      ? { status: "answered", by: refusal.by, value: refusal.value }
      : await request(withQuery("api/question", { id: asked.runId, address: asked.address }));
  if (fate.status === "open") return false;
  notices.set(keyOf(asked), { asked, fate, unused: typedIn(draft) });
  unsent.set(keyOf(asked), undefined);
  return true;
}

/** Looks into each draft whose question is missing from the list: that of one run, or of all. */
export async function noteClosed(listed: ListedQuestion[], runId?: string): Promise<void> {
  const open = new Set(listed.map(keyOf));
  for (const [key, draft] of unsent.all) {
    const belongs = runId === undefined || runId === draft.asked.runId;
    if (belongs && !open.has(key) && !sending.has(key)) await noteIfClosed(draft);
  }
}
