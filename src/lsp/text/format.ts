// Whether a file is Docket's, and which kind. It must hold while the file does not parse.
import { basename } from "node:path";
import { CONFIG_NAMES } from "../../adapters/config-names.js";
import { NODE_KINDS } from "../../language/kinds.js";
import { SCENARIO_FILE } from "../../scenarios/find.js";

/** Each has a schema, `schemas/<format>.schema.json`. */
export type Format = "workflow" | "scenarios" | "config";

const KIND = new RegExp(String.raw`\bnode["']?\s*:\s*["']?(${NODE_KINDS.join("|")})(?![\w-])`);
const NODE = /\bnode["']?\s*:/;
const LABEL = /\blabel["']?\s*:/;
const VERSION_1 = /\bversion["']?\s*:\s*1(?![\w.])/;
const SCHEMA = /\$schema\b.*\bschemas\/(workflow|scenarios)\.schema\.json/;

function topLevelKeys(text: string): string[] {
  const content = text.replace(/^\uFEFF/, "").replace(/^[ \t]*(#.*|---)$/gm, "");
  if (!content.trimStart().startsWith("{")) {
    const indent = /^ *(?=\S)/m.exec(content)?.[0] ?? "";
    const keys = [...content.matchAll(/^( *)["']?([\w$]+)["']? *:/gm)];
    return keys.flatMap(([, own, key = ""]) => (own === indent ? [key] : []));
  }
  const keys: string[] = [];
  let depth = 0;
  for (const [token] of content.matchAll(/"(?:[^"\\\n]|\\.)*"|[\w$]+|[{}[\]]/g)) {
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    else if (depth === 1) keys.push(token.replaceAll('"', ""));
  }
  return keys;
}

/** Whether `steps` hold nothing, or at most the first word of a node. */
function hasNoStepYet(text: string): boolean {
  const [, rest] = text.split(/^steps:/m);
  if (rest === undefined) return false;
  const [steps = ""] = rest.split(/^\w/m);
  return /^(\[\]|-?(node:)?\w*)$/.test(steps.replace(/\s/g, ""));
}

export function formatOf(file: string, text: string): Format | undefined {
  if (CONFIG_NAMES.includes(basename(file))) return "config";
  if (/\.(md|markdown|[cm]?js)$/i.test(file)) return undefined;
  const keys = topLevelKeys(text);
  const has = (key: string) => keys.includes(key);
  const isNamedSo = SCENARIO_FILE.test(file) && (has("workflow") || keys.length === 0);
  if (isNamedSo || (has("workflow") && has("scenarios"))) return "scenarios";
  const declared = SCHEMA.exec(text.slice(0, 500))?.[1];
  if (declared) return declared as Format;
  const isVersion1 = has("version") && VERSION_1.test(text);
  const hasNodes = KIND.test(text) || (NODE.test(text) && LABEL.test(text));
  if (has("steps")) return hasNodes || (isVersion1 && hasNoStepYet(text)) ? "workflow" : undefined;
  return isVersion1 && KIND.test(text) && LABEL.test(text) ? "workflow" : undefined;
}
