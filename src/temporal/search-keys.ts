// The optional search attribute by which Temporal itself selects runs by workflow and by tag.
// It only narrows what is read: whoever lists still tests each run against the whole filter.
import { createHash } from "node:crypto";
import type { Client } from "@temporalio/client";
import { defineSearchAttributeKey, type SearchAttributePair } from "@temporalio/common";

const KEYS = defineSearchAttributeKey("DocketKeys", "KEYWORD_LIST");
/** How long it may take to notice that a namespace has gained or lost the attribute. */
const FRESH_MS = 60_000;

interface Labels {
  workflow?: string;
  tags?: readonly string[];
}

const probes = new WeakMap<Client, { time: number; hasKeys: Promise<boolean> }>();

/** By a query, as listing a namespace's attributes takes an operator's rights. */
function hasKeys(client: Client): Promise<boolean> {
  const known = probes.get(client);
  if (known && Date.now() - known.time < FRESH_MS) return known.hasKeys;
  const hasKeys = client.workflow.count(`${KEYS.name} = 'none'`).then(
    () => true,
    () => false,
  );
  probes.set(client, { time: Date.now(), hasKeys });
  return hasKeys;
}

/** Hashes, so that no user's text is in a query, and 50 tags fit in the attribute's 2 KB. */
function keysOf({ workflow, tags = [] }: Labels): string[] {
  return [
    ...(workflow === undefined ? [] : [`workflow ${workflow}`]),
    ...tags.map((tag) => `tag ${tag}`),
  ].map((text) => createHash("sha256").update(text).digest("hex").slice(0, 16));
}

/** For a run that is about to start. */
export async function searchAttributes(
  client: Client,
  labels: Labels,
): Promise<SearchAttributePair[]> {
  return (await hasKeys(client)) ? [{ key: KEYS, value: keysOf(labels) }] : [];
}

/** For a query. They let through every run that started without the attribute. */
export async function keyConditions(client: Client, labels: Labels): Promise<string[]> {
  const tests = keysOf(labels).map((key) => `${KEYS.name} = '${key}'`);
  if (tests.length === 0 || !(await hasKeys(client))) return [];
  return [`((${tests.join(" AND ")}) OR ${KEYS.name} IS NULL)`];
}
