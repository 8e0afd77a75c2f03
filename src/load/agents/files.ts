// Markdown agents, as written for Docket, Claude Code, Pi or OpenCode.
import { readdirSync, realpathSync, statSync } from "node:fs";
import { join, parse } from "node:path";
import { type Diagnostic, diagnose, type Place } from "../../base/diagnostic.js";
import { DocketError, messageOf } from "../../base/errors.js";
import { readText } from "../../base/files.js";
import { didYouMean, kindOf, quote } from "../../base/wording.js";
import type { AgentDefinition } from "../../language/definition.js";
import { startOf } from "../source.js";
import {
  type Field,
  type Fields,
  hasFrontMatter,
  type Report,
  readFrontMatter,
} from "./front-matter.js";
import { agentTools, truthOf } from "./tools.js";

const LIFETIMES = ["task", "workflow"] as const;

/** The Markdown files below a folder, in the same order on every system. */
function markdownFiles(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !/^(\.|node_modules$|readme\.md$)/i.test(name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return markdownFiles(path);
      return /\.(md|markdown)$/i.test(entry.name) ? [path] : [];
    })
    .sort();
}

/** With no `tools`, these programs give an agent all of theirs. Docket lets it read, and no more. */
function expectsAllTools({ tools, model }: Fields, file: string): boolean {
  const isTheirFolder = /(^|[\\/])\.(claude|pi|opencode)[\\/]agents?[\\/]/.test(file);
  const isClaudeCodeModel = /^(sonnet|opus|haiku|fable|inherit$|claude-)/i.test(
    String(model?.value),
  );
  return !tools && (isTheirFolder || isClaudeCodeModel);
}

function defineAgent(fields: Fields, body: string, file: string, report: Report): AgentDefinition {
  function invalid(field: Field, problem: string): undefined {
    const place = field.locate(String(field.value));
    report("error", "invalid-value", `${quote(field.key)} ${problem}`, place);
  }

  function text(field: Field | undefined): string | undefined {
    if (!field) return undefined;
    if (typeof field.value === "string") return field.value.trim() || undefined;
    return invalid(field, `must be text, not ${kindOf(field.value)}.`);
  }

  /** A stray line below a key reads as more of its value. */
  function line(field: Field | undefined): string | undefined {
    const written = text(field);
    return field && written?.includes("\n") ? invalid(field, "must be one line.") : written;
  }

  function lifetimeOf(field: Field): AgentDefinition["lifetime"] {
    const written = text(field)?.toLowerCase();
    if (written === undefined) return undefined;
    const problem = `must be "task" or "workflow".${didYouMean(written, LIFETIMES)}`;
    return LIFETIMES.find((lifetime) => lifetime === written) ?? invalid(field, problem);
  }

  function countOf(field: Field): number | undefined {
    const written = text(field);
    if (written === undefined) return undefined;
    if (/^[1-9]\d{0,14}$/.test(written)) return Number(written);
    return invalid(field, "must be a whole number of at least 1.");
  }

  if (expectsAllTools(fields, file)) {
    const message =
      'With no "tools" this agent can only read files, though in Claude Code, Pi and OpenCode it has every tool. List its tools, or write "tools: *" to let it write and edit too.';
    report("warning", "default-tools", message, startOf(file));
  }
  const description = text(fields.description);
  const model = line(fields.model);
  const lifetime = fields.lifetime && lifetimeOf(fields.lifetime);
  const turns = fields.maxTurns ?? fields.steps ?? fields.maxSteps;
  const maxTurns = turns && countOf(turns);
  return {
    name: line(fields.name) ?? parse(file).name,
    ...(description && { description }),
    instructions: body,
    ...agentTools(fields, report),
    ...(model && !/^(inherit|null|~)$/i.test(model) && { model }),
    ...(lifetime && { lifetime }),
    ...(maxTurns && { maxTurns }),
  };
}

/** Reads the Markdown agents in the named files and folders. `place` is where each was named. */
export function readAgents(
  named: readonly { path: string; place: Place }[],
  readFile: (file: string) => string = readText,
): {
  agents: Record<string, AgentDefinition>;
  diagnostics: Diagnostic[];
} {
  const diagnostics: Diagnostic[] = [];
  const report: Report = (...parts) => void diagnostics.push(diagnose(...parts));
  const found = new Map<string, { agent: AgentDefinition; file: string }>();

  function add(file: string, text: string): void {
    const { fields, body = "" } = readFrontMatter(text, file, report) ?? {};
    if (!fields || (fields.disable && truthOf(fields.disable.value))) return;
    const agent = defineAgent(fields, body, file, report);
    const earlier = found.get(agent.name)?.file;
    if (earlier === undefined) {
      found.set(agent.name, { agent, file });
    } else if (realpathSync(earlier) !== realpathSync(file)) {
      const message = `${earlier} already defines the agent ${quote(agent.name)}. Rename one.`;
      report("error", "duplicate-agent", message, fields.name?.locate(agent.name) ?? startOf(file));
    }
  }

  function addFile(file: string): void {
    const text = readFile(file);
    if (hasFrontMatter(text)) {
      add(file, text);
    } else {
      const message = 'An agent\'s file starts with front matter between two lines of "---".';
      report("error", "missing-front-matter", message, startOf(file));
    }
  }

  function addFolder(folder: string, place: Place): void {
    const files = markdownFiles(folder)
      .map((file) => ({ file, text: readFile(file) }))
      .filter(({ text }) => hasFrontMatter(text));
    for (const { file, text } of files) add(file, text);
    if (files.length === 0) {
      report("warning", "no-agents", `${folder} holds no .md file with front matter.`, place);
    }
  }

  for (const { path, place } of named) {
    try {
      if (statSync(path).isDirectory()) addFolder(path, place);
      else addFile(path);
    } catch (error) {
      report("error", "unreadable-file", whyUnreadable(path, error), place);
    }
  }
  const agents = Object.fromEntries([...found].map(([name, { agent }]) => [name, agent]));
  return { agents, diagnostics };
}

function whyUnreadable(path: string, error: unknown): string {
  if (error instanceof DocketError) return error.message;
  const { code } = error as NodeJS.ErrnoException;
  if (!code) throw error;
  const missing = code === "ENOENT" || code === "ENOTDIR";
  return `Cannot read ${path}: ${missing ? "there is no such file or folder" : messageOf(error)}.`;
}
