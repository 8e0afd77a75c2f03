// The diagnostics of one open file, some of which may lie in the files that it names.
import { readFileSync } from "node:fs";
import { DiagnosticSeverity, type Diagnostic as EditorDiagnostic } from "vscode-languageserver";
import { configIn } from "../adapters/config.js";
import { type Diagnostic, diagnose, hasErrors, WorkflowError } from "../base/diagnostic.js";
import { DocketError } from "../base/errors.js";
import { didYouMean, quote } from "../base/wording.js";
import type { Source } from "../load/source.js";
import { checkRules } from "../scenarios/rules/check.js";
import { suiteOf } from "../scenarios/scenario-file.js";
import { followAddress, isAddress, scenarioTexts } from "./names/scenario-texts.js";
import type { Project } from "./project.js";
import type { Format } from "./text/format.js";

/** The pages that explain codes, beside the format's own. */
const PAGES = ["diagnostics", "editors", "write/agents"];
const FORMAT_PAGES: Record<Format, string> = {
  workflow: "diagnostics",
  scenarios: "test/scenarios",
  config: "connect/config",
};
const pageTexts = new Map<string, string>();

function linkTo(code: string, format: Format): string {
  const urlOf = (page: string) => new URL(`../../docs/${page}.md`, import.meta.url);
  for (const page of PAGES) {
    const text = pageTexts.get(page) ?? readFileSync(urlOf(page), "utf8");
    pageTexts.set(page, text);
    if (text.includes(`### \`${code}\``)) return `${urlOf(page)}#${code}`;
    if (text.includes(`\`${code}\``)) return `${urlOf(page)}#diagnostics`;
  }
  return urlOf(FORMAT_PAGES[format]).href;
}

function checkScenarios(source: Source, project: Project): Diagnostic[] {
  const { workflowFile, rules } = suiteOf(source);
  try {
    project.document(workflowFile);
  } catch (error) {
    if (!(error instanceof DocketError)) throw error;
    return [diagnose("error", "unreadable-file", error.message, source.locate(["workflow"]))];
  }
  const { workflow, diagnostics } = project.analyse(workflowFile);
  // A workflow with errors may have lost nodes, and its errors are shown in its own file.
  if (!workflow || hasErrors(diagnostics)) return [];
  const unknownLabels = scenarioTexts(source).flatMap((written) => {
    const unknown =
      written.path[0] !== "rules" &&
      isAddress(written) &&
      followAddress(workflow.definition, written.text).unknown;
    if (!unknown) return [];
    const { label, offset, others } = unknown;
    const message = `No node is labelled ${quote(label)}.${didYouMean(label, others)}`;
    return [diagnose("warning", "unknown-label", message, written.locate(offset, label))];
  });
  return [...unknownLabels, ...checkRules(rules, workflow.definition)];
}

function checkFile(project: Project, file: string, format: Format): Diagnostic[] {
  if (format === "workflow") return project.analyse(file).diagnostics;
  const { source, diagnostics } = project.parse(file);
  try {
    if (source && format === "scenarios")
      return [...diagnostics, ...checkScenarios(source, project)];
    if (source) configIn(source);
    return diagnostics;
  } catch (error) {
    if (!(error instanceof WorkflowError)) throw error;
    return [...diagnostics, ...error.diagnostics];
  }
}

/** A file's diagnostics in the protocol's form, by the URI of the file that each lies in. */
export function diagnosticsOf(
  project: Project,
  file: string,
  format: Format,
): Map<string, EditorDiagnostic[]> {
  const byUri = new Map<string, EditorDiagnostic[]>();
  for (const diagnostic of checkFile(project, file, format)) {
    const { severity, code, message } = diagnostic;
    const { uri, range } = project.locationOf(diagnostic);
    if (!byUri.has(uri)) byUri.set(uri, []);
    byUri.get(uri)?.push({
      range,
      severity: severity === "error" ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
      code,
      codeDescription: { href: linkTo(code, format) },
      source: "docket",
      message,
    });
  }
  return byUri;
}
