// Building and reading addresses, which spec/runs.md defines. They are stored, so no form may change.

/** The numbered parts of a node that are not nodes themselves. */
type Part = "turn" | "tool" | "task" | "review" | "batch";

/** A map's item, or a round of a loop or a verify: `research[2]`. */
export const indexAddress = (owner: string, index: number): string => `${owner}[${index}]`;

/** `writer/$turn[0]` and the like. */
export const partAddress = (owner: string, part: Part, index: number): string =>
  `${owner}/$${part}[${index}]`;

/** Names an assertion, which has no label, in the graph and in a run's tree. No event has this address. */
export const checkId = (owner: string, index: number): string => `${owner}/$check[${index}]`;

/** What the addresses inside this one start with. A label or a delegate's name follows it. */
export const prefixInside = (address: string): string => `${address}/`;

const APPROVAL = "/$approve";

/** Where a person is asked whether an agent's tool call may run. */
export const approvalAddress = (toolCall: string): string => toolCall + APPROVAL;

export const isApprovalAddress = (address: string): boolean => address.endsWith(APPROVAL);

/** The last step of an address, and the address that it was added to. */
type LastStep = { owner: string } & (
  | { kind: Part | "index"; index: number }
  | { kind: "name"; name: string }
  | { kind: "approval" }
);

const NUMBERED = /^(.*?)(?:\/\$(turn|tool|task|review|batch))?\[(\d+)\]$/s;
/** A delegate's name, unlike a label, may hold a slash. */
const DELEGATE = /^(.*\/\$(?:tool|task)\[\d+\])\/(.*)$/s;

export function lastStep(address: string): LastStep {
  if (isApprovalAddress(address))
    return { owner: address.slice(0, -APPROVAL.length), kind: "approval" };
  const [, owner, part = "index", index] = NUMBERED.exec(address) ?? [];
  if (owner !== undefined) return { owner, kind: part as Part | "index", index: Number(index) };
  const slash = DELEGATE.exec(address)?.[1]?.length ?? address.lastIndexOf("/");
  return {
    owner: address.slice(0, Math.max(slash, 0)),
    kind: "name",
    name: address.slice(slash + 1),
  };
}

/** The number of the outermost item or round that the address lies in. */
export function outermostIndex(address: string): number | undefined {
  const index = /\[(\d+)\]/.exec(address)?.[1];
  return index === undefined ? undefined : Number(index);
}

/** The numbered parts of one owner: with no `part`, its items or rounds. */
export interface Series {
  owner: string;
  part?: Part;
}

const startOf = ({ owner, part }: Series): string => (part ? `${owner}/$${part}[` : `${owner}[`);

/** The number of the part of the series that the address lies in, if it does. */
export function indexIn(address: string, series: Series): number | undefined {
  const start = startOf(series);
  return address.startsWith(start) ? Number.parseInt(address.slice(start.length), 10) : undefined;
}

/** The same place in another part of the series. */
export function withIndex(address: string, series: Series, index: number): string {
  const start = startOf(series);
  return start + index + address.slice(address.indexOf("]", start.length));
}

/** Whether the address is one of `roots`, or lies inside one. */
export function isWithin(address: string, roots: ReadonlySet<string>): boolean {
  for (const { index } of address.matchAll(/[/[]/g)) {
    if (roots.has(address.slice(0, index))) return true;
  }
  return roots.has(address);
}

/** The same for every item, round and turn: `research/writer/$turn`. */
export const withoutIndexes = (address: string): string => address.replace(/\[\d+\]/g, "");

/**
 * The labels that an address names, outermost first. `isDelegated` says that it goes on to something
 * that an agent calls, where names are no longer labels.
 */
export function labelsIn(address: string): {
  labels: { label: string; offset: number }[];
  isDelegated: boolean;
} {
  const [own = ""] = address.split(/\/\$(?:tool|task)\[/);
  const labels = [...own.matchAll(/(?<=^|\/)[^/$[][^/[]*/g)].map(({ 0: label, index: offset }) => ({
    label,
    offset,
  }));
  return { labels, isDelegated: own !== address };
}
