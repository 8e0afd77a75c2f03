// Everything that can be told of a workflow without running any of it. Loading, the command line
// and the language server all start here.
import {
  diagnose,
  formatPosition,
  hasErrors,
  type QuotedDiagnostic,
  sortDiagnostics,
} from "../base/diagnostic.js";
import { messageOf } from "../base/errors.js";
import { readText } from "../base/files.js";
import { allNodes } from "../language/nodes.js";
import type { InputRead, Located, Part } from "../language/workflow.js";
import { convertSource, isAgentRun, relaxForAgentRun } from "../load/agentrun/source.js";
import { namedFiles } from "../load/named-files.js";
import { resolveDocument } from "../load/resolve.js";
import {
  objectSource,
  type ParsedSource,
  parseSource,
  readSource,
  startOf,
} from "../load/source.js";
import { overBudget, planOf } from "./bounds/plan.js";
import { checkDocument } from "./document.js";
import { readExamples } from "./examples.js";
import type { Need } from "./flow/flow.js";
import { checkHostNames } from "./host-names.js";
import { type KnownHost, toolsToCheck } from "./known-host.js";
import { at, createReporter } from "./reporter.js";
import { type StateTypes, stateAt } from "./state-at.js";

interface AnalyseOptions {
  /** What diagnostics call the document. The files that it names are looked for beside it. */
  file?: string;
  /** Reads a file that the document names, or throws a `DocketError`. Without it, none may be named. */
  readFile?(file: string): string;
  /** The host to check the workflow against. Loading has none, as any host may run the workflow. */
  host?: KnownHost;
}

/** With errors, the definition may hold invalid nodes and stand-in values, and must not be run. */
export interface AnalysedWorkflow extends Located {
  inputReads: InputRead[];
  /** The keys in scope at a part, or at one of its fields, with their types. */
  stateAt(part: Part, field?: string): StateTypes;
}

export interface Analysis {
  diagnostics: QuotedDiagnostic[];
  /** Absent if the errors leave too little to analyse. */
  workflow?: AnalysedWorkflow;
}

/** The further mistakes that the host's tools and models show. Unless all of the host is known, they are warnings. */
function checkAgainst(
  host: KnownHost,
  { definition, locate }: Located,
  earlier: QuotedDiagnostic[],
): QuotedDiagnostic[] {
  const found: QuotedDiagnostic[] = [];
  const report = createReporter(locate, found);
  checkHostNames(definition, host, report);
  const tools = toolsToCheck(host, definition);
  const callsKnownTool = allNodes(definition).some(
    ({ node }) => node.node === "tool" && Object.hasOwn(tools, node.tool),
  );
  if (callsKnownTool) checkDocument(definition, report, { tools });
  const idOf = (each: QuotedDiagnostic): string => `${formatPosition(each)} ${each.code}`;
  const said = new Set(earlier.map(idOf));
  return found
    .filter((each) => !said.has(idOf(each)))
    .map((each) => (host.isComplete ? each : { ...each, severity: "warning" }));
}

function checkWorkflow(located: Located, { host, readFile }: AnalyseOptions): Required<Analysis> {
  const { definition, locate } = located;
  const diagnostics: QuotedDiagnostic[] = [];
  const report = createReporter(locate, diagnostics);
  const { needs, times, lengths } = checkDocument(definition, report);
  if (!hasErrors(diagnostics)) readExamples(located, namedFiles(readFile, diagnostics), report);
  if (definition.budget && !hasErrors(diagnostics)) {
    for (const { count, message } of overBudget(planOf(definition, lengths), definition.budget)) {
      report.warning("over-budget", message, at(definition, "budget", count));
    }
  }
  const toRead = ({ path, site, certain }: Need): InputRead => ({
    path,
    place: report.placeOf(site),
    certain,
    required: site.path[0] === "requires",
  });
  const timeReads = times.map((time): InputRead => ({ ...toRead(time), isTime: true }));
  const inputReads = [...needs.map(toRead), ...timeReads];
  return {
    diagnostics: host ? [...diagnostics, ...checkAgainst(host, located, diagnostics)] : diagnostics,
    workflow: {
      ...located,
      inputReads,
      stateAt: (part, field) => stateAt(definition, part, field, host?.tools),
    },
  };
}

function analyseSource(
  read: () => ParsedSource,
  file: string,
  { readFile, host }: AnalyseOptions,
): Analysis {
  try {
    const parsed = read();
    const { source } = parsed;
    const resolved = source && resolveDocument(source, { readFile, convert: convertSource });
    const checked = resolved?.located && checkWorkflow(resolved.located, { host, readFile });
    if (checked && isAgentRun(source?.value ?? null)) relaxForAgentRun(checked.diagnostics);
    const diagnostics = [parsed, resolved, checked].flatMap((stage) => stage?.diagnostics ?? []);
    return { diagnostics: sortDiagnostics(diagnostics), workflow: checked?.workflow };
  } catch (error) {
    // The checks recurse into code and along references, which no limit on nesting covers.
    const [code, cause] =
      error instanceof RangeError
        ? ["too-large", "The workflow's code or schemas are too large to check"]
        : ["check-failed", "The workflow could not be checked"];
    return {
      diagnostics: [diagnose("error", code, `${cause}: ${messageOf(error)}.`, startOf(file))],
    };
  }
}

/** Analyses YAML or JSON text, or an object. It never throws. */
export function analyse(document: string | object, options: AnalyseOptions = {}): Analysis {
  const { file = "<workflow>" } = options;
  const read = () =>
    typeof document === "string" ? parseSource(document, file) : objectSource(document, file);
  return analyseSource(read, file, options);
}

/** As `analyse`, for a file on disk. */
export function analyseFile(file: string, host?: KnownHost): Analysis {
  return analyseSource(() => readSource(file), file, { readFile: readText, host });
}
