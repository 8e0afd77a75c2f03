// Which tools a Markdown agent gets. Where a file's wish cannot be met exactly, it gets less.

import { isObject, type Json } from "../../base/json.js";
import { matchesWildcard } from "../../base/wildcard.js";
import { quote } from "../../base/wording.js";
import { isToolPattern } from "../../language/agents.js";
import type { AgentDefinition } from "../../language/definition.js";
import type { Field, Fields, Report } from "./front-matter.js";

const READING = ["read", "grep", "find", "ls"];
const WRITING = ["write", "edit"];
/** What goes when an agent may change no file. */
const CHANGING = [...WRITING, "write-file"];

/** Names that stand for ours, in lower case. */
const COUNTERPARTS = new Map<string, string[]>([
  ...[...READING, ...WRITING].map((name): [string, string[]] => [name, [name]]),
  ["glob", ["find"]],
  ["multiedit", ["edit"]],
  ["*", [...READING, ...WRITING]],
]);

const SHELLS = ["Bash", "BashOutput", "KillBash", "KillShell", "PowerShell"];
const DELEGATORS = ["Task", "Agent", "subagent"];
const OTHER_BUILT_INS = [
  ...["WebFetch", "WebSearch", "CodeSearch", "ToolSearch", "LSP", "patch", "apply_patch"],
  ...["TodoRead", "TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate"],
  ...["TaskOutput", "TaskStop", "NotebookRead", "NotebookEdit", "Skill", "SlashCommand"],
  ...["AskUserQuestion", "question", "EnterPlanMode", "ExitPlanMode", "SendMessage"],
  ...["ListMcpResourcesTool", "ReadMcpResourceTool"],
];
/** Claude Code's alone, so only in its spelling: `monitor` may be a host's tool. */
const CLAUDE_CODE_TOOLS = [
  ...["CronCreate", "CronDelete", "CronList", "ScheduleWakeup", "RemoteTrigger", "Monitor"],
  ...["EnterWorktree", "ExitWorktree", "TeamCreate", "TeamDelete", "ListAgents", "Workflow"],
  ...["PushNotification", "MCPSearch", "WaitForMcpServers", "AgentOutputTool", "BashOutputTool"],
];

/** A name, perhaps with a rule after it: `Bash(git diff:*)`. */
const ENTRY = /[^\s,(]*\([^)]*\)?|[^\s,(]+/g;
const WELL_FORMED = /^[^\s"'()[\]{}]*[^\s"'()[\]{}:](\(.*\))?$/s;

/** A pattern that stays within one server, so that no other has to be started. */
const ONE_SERVER = /^mcp__[^*]+__/;

const withoutRule = (entry: string): string => entry.split("(", 1)[0] as string;

/** Claude Code's `mcp__server` means every tool of that server. */
const asPattern = (name: string): string =>
  name.startsWith("mcp__") && name.split("__").length === 2 && !name.includes("*")
    ? `${name}__*`
    : name;

const ourNames = (name: string): string[] =>
  COUNTERPARTS.get(name.toLowerCase()) ?? [asPattern(name)];

/** OpenCode's name for `ls`. Outside its maps, "list" may well be a host's tool. */
const fromOpenCode = (name: string): string => (name === "list" ? "ls" : name);

function whyUnsupported(entry: string): string | undefined {
  const name = withoutRule(entry);
  // Only the spellings that those programs use: `webSearch` may be a host's tool.
  const among = (names: string[]): boolean =>
    names.some((other) => name === other || name === other.toLowerCase());
  if (among(SHELLS)) return 'Docket has no shell. Name a command of the config\'s "commands".';
  if (among(DELEGATORS)) return 'To let it start other agents, give its node "delegates".';
  if (among(OTHER_BUILT_INS) || CLAUDE_CODE_TOOLS.includes(name))
    return "Docket has no such tool. Name a host or MCP tool instead.";
  if (name !== entry) return "Docket cannot hold a tool to a rule in brackets.";
  if (name !== "*" && name.includes("*") && !ONE_SERVER.test(name))
    return "Name each tool in full.";
  return undefined;
}

function without(tools: string[], entry: string): string[] {
  const name = withoutRule(entry);
  const patterns = name === "*" ? [name] : ourNames(name);
  return tools.filter((tool) => !patterns.some((pattern) => matchesWildcard(pattern, tool)));
}

/** A flag in front matter, where every scalar is text. */
export function truthOf(value: Json): boolean | undefined {
  if (typeof value !== "string") return undefined;
  if (/^(true|yes|on)$/i.test(value)) return true;
  return /^(false|no|off)$/i.test(value) ? false : undefined;
}

/** OpenCode's `permission`. There is nobody to ask, so anything but a plain "allow" denies the tool. */
function withheld(permission: Json): string[] {
  const allows = (rule: Json): boolean =>
    isObject(rule) ? Object.values(rule).every(allows) : rule === "allow";
  const rules = isObject(permission) ? permission : { "*": permission || "allow" };
  return Object.entries(rules).flatMap(([name, rule]) => (allows(rule) ? [] : [name]));
}

function permitted(tools: string[], permission: Json): string[] {
  const covered = (name: string): string[] => (name === "edit" ? CHANGING : [fromOpenCode(name)]);
  const denied = withheld(permission);
  const named = isObject(permission) ? Object.keys(permission) : [];
  // A tool that is allowed by name is an exception to a pattern.
  const allowed = named.filter((name) => !denied.includes(name) && !name.includes("*"));
  const exceptions = allowed.flatMap(covered).flatMap(ourNames);
  const left = denied.flatMap(covered).reduce(without, tools);
  return tools.filter((tool) => left.includes(tool) || exceptions.includes(tool));
}

/** The denied tools that a granted pattern could bring back. */
function exceptionsTo(granted: string[], denied: string[]): string[] {
  const patterns = granted.filter(isToolPattern);
  // One that covers a whole pattern was overruled, or that pattern would not be left.
  const isException = (name: string): boolean =>
    (name.startsWith("mcp__") || name.includes("*")) &&
    patterns.some((pattern) => !matchesWildcard(name, pattern));
  return denied
    .map((entry) => asPattern(withoutRule(entry)))
    .filter((name) => name !== "*" && isException(name));
}

export function agentTools(
  fields: Fields,
  report: Report,
): Pick<AgentDefinition, "tools" | "disallowedTools"> {
  function entriesOf(field: Field): string[] {
    const items = [field.value].flat();
    const entries = items.flatMap((item) =>
      typeof item === "string" ? (item.match(ENTRY) ?? []) : [JSON.stringify(item)],
    );
    const malformed = entries.find((entry) => !WELL_FORMED.test(entry));
    if (malformed === undefined) return entries.filter((entry) => !/^(null|~|none)$/i.test(entry));
    const message = `${quote(malformed)} is not a tool's name. Write "${field.key}: Read, Grep".`;
    report("error", "invalid-value", message, field.locate(malformed));
    return [];
  }

  function grant(entry: string, field: Field): string[] {
    const why = whyUnsupported(entry);
    if (why === undefined) return ourNames(entry);
    const message = `The agent runs without ${quote(entry)}. ${why}`;
    report("warning", "unsupported-tool", message, field.locate(entry));
    return [];
  }

  /** OpenCode's switches change a default, so the reading tools stay unless the file picks some. */
  function switched(field: Field, switches: [string, Json][]): string[] {
    const on = switches.filter(([, value]) => truthOf(value)).map(([name]) => fromOpenCode(name));
    let tools = on.flatMap(ourNames).some((name) => READING.includes(name)) ? [] : READING;
    for (const [name, value] of switches) {
      if (truthOf(value) === undefined) {
        const message = `${quote(name)} must be true or false.`;
        report("error", "invalid-value", message, field.locate(name));
      }
      const entry = fromOpenCode(name);
      tools = truthOf(value) ? [...tools, ...grant(entry, field)] : without(tools, entry);
    }
    return tools;
  }

  function listed(field: Field): string[] {
    if (!isObject(field.value)) return entriesOf(field).flatMap((entry) => grant(entry, field));
    const switches = Object.entries(field.value);
    return switches.length > 0 ? switched(field, switches) : [];
  }

  const { tools, disallowedTools, permission, permissionMode } = fields;
  const denied = [
    ...(disallowedTools ? entriesOf(disallowedTools) : []),
    ...(permissionMode?.value === "plan" ? CHANGING : []),
  ];
  const granted = denied.reduce(without, [...new Set(tools ? listed(tools) : READING)]);
  const left = permission ? permitted(granted, permission.value) : granted;
  const switches = Object.entries(isObject(tools?.value) ? tools.value : {});
  const exceptions = exceptionsTo(left, [
    ...denied,
    ...switches.filter(([, value]) => !truthOf(value)).map(([name]) => name),
    ...(permission ? withheld(permission.value) : []),
  ]);
  return { tools: left, ...(exceptions.length > 0 && { disallowedTools: exceptions }) };
}
