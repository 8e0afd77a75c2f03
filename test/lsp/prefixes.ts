// Gives the server the examples as they would be while being typed. The workflows and the other
// files have a test file each, so that they run side by side.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { TextDocument } from "vscode-languageserver-textdocument";
import { complete } from "../../src/lsp/completion/complete.js";
import { diagnosticsOf } from "../../src/lsp/diagnostics.js";
import { hover } from "../../src/lsp/hover.js";
import { findDefinitions } from "../../src/lsp/names/search.js";
import { outline } from "../../src/lsp/outline.js";
import { Project } from "../../src/lsp/project.js";
import { quickFixes } from "../../src/lsp/quick-fixes.js";
import { formatOf } from "../../src/lsp/text/format.js";
import { ROOT } from "../support/cli.js";

// Requests cost several times what diagnostics do, so they are made of one prefix in this many.
const ASK_EVERY = 97;
// A prefix takes about 7 ms, and there are over 60,000. CI sets this to 1, which checks them all.
const STEP = Number(process.env.PREFIX_STEP ?? ASK_EVERY);

export const EXAMPLES = ["examples", "templates"]
  .flatMap((top) =>
    readdirSync(join(ROOT, top), { recursive: true }).map((name) => join(top, name)),
  )
  .filter((name) => name.endsWith(".yaml") && !name.includes("node_modules"))
  .map((name) => [name, formatOf(name, readFileSync(join(ROOT, name), "utf8"))])
  .filter(([, format]) => format);

/** A scenario file's workflow is the same for all of its prefixes, so it is analysed once. */
class ProjectWithSavedWorkflows extends Project {
  static analyses = new Map();

  analyse(file) {
    const { analyses } = ProjectWithSavedWorkflows;
    if (!analyses.has(file)) analyses.set(file, super.analyse(file));
    return analyses.get(file);
  }
}

async function typeOut(name, format) {
  const file = join(ROOT, name);
  const [uri, text] = [pathToFileURL(file).href, readFileSync(file, "utf8")];
  const ProjectClass = format === "scenarios" ? ProjectWithSavedWorkflows : Project;
  const uncheckable = [];
  for (let length = 0; length < text.length; length++) {
    if (length % STEP > 0 && length % ASK_EVERY > 0) continue;
    const document = TextDocument.create(uri, "yaml", 1, text.slice(0, length));
    const [project, end] = [new ProjectClass([document]), document.positionAt(length)];
    formatOf(file, document.getText());
    const diagnostics = diagnosticsOf(project, file, format).get(uri) ?? [];
    if (diagnostics.some(({ code }) => code === "check-failed")) uncheckable.push(length);
    if (length % ASK_EVERY > 0) continue;
    complete(project, file, format, end);
    quickFixes(project, file, format, diagnostics.slice(0, 1));
    hover(project, file, format, end);
    findDefinitions(project, uri, end);
    outline(document, format);
    // The test runner gives up on a worker that does not answer it for a minute.
    await setImmediate();
  }
  expect(uncheckable).toEqual([]);
}

export function testPrefixes(...formats) {
  test.each(EXAMPLES.filter(([, format]) => formats.includes(format)))(
    "no prefix of %s crashes the server",
    { timeout: 600_000 },
    typeOut,
  );
}
