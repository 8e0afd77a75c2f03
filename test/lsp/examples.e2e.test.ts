// The server's functions on all the examples: every prefix of each, and a rename of each name.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { TextDocument } from "vscode-languageserver-textdocument";
import { complete } from "../../src/lsp/completion/complete.js";
import { diagnosticsOf } from "../../src/lsp/diagnostics.js";
import { hover } from "../../src/lsp/hover.js";
import { rename } from "../../src/lsp/names/rename.js";
import { findDefinitions, indexFile } from "../../src/lsp/names/search.js";
import { outline } from "../../src/lsp/outline.js";
import { Project } from "../../src/lsp/project.js";
import { quickFixes } from "../../src/lsp/quick-fixes.js";
import { formatOf } from "../../src/lsp/text/format.js";
import { testFile } from "../../src/scenarios/test-file.js";
import { loadScenarios } from "../../src/testing.js";
import { ROOT } from "../support/cli.js";
import { copyOf } from "./editor.js";

// All the prefixes take minutes, so only CI checks each one, with EVERY_PREFIX=1.
const CHECK_EVERY = process.env.EVERY_PREFIX ? 1 : 97;
const ASK_EVERY = process.env.EVERY_PREFIX ? 29 : 97;

const EXAMPLES = ["examples", "templates"]
  .flatMap((top) =>
    readdirSync(join(ROOT, top), { recursive: true }).map((name) => join(top, name)),
  )
  .filter((name) => name.endsWith(".yaml") && !name.includes("node_modules"))
  .map((name) => [name, formatOf(name, readFileSync(join(ROOT, name), "utf8"))])
  .filter(([, format]) => format);

test("the examples are recognised", () => {
  expect(new Set(EXAMPLES.map(([, format]) => format))).toEqual(
    new Set(["workflow", "scenarios", "config"]),
  );
});

test.each(EXAMPLES)(
  "no prefix of %s crashes the server, and the whole has no diagnostic",
  { timeout: 900_000 },
  (name, format) => {
    const file = join(ROOT, name);
    const [uri, text] = [pathToFileURL(file).href, readFileSync(file, "utf8")];
    for (let length = 0; length < text.length; length += CHECK_EVERY) {
      const document = TextDocument.create(uri, "yaml", 1, text.slice(0, length));
      const [project, end] = [new Project([document]), document.positionAt(length)];
      formatOf(file, document.getText());
      const diagnostics = diagnosticsOf(project, file, format).get(uri) ?? [];
      expect(
        diagnostics.map(({ code }) => code),
        document.getText(),
      ).not.toContain("check-failed");
      if (length % ASK_EVERY > 0) continue;
      complete(project, file, format, end);
      quickFixes(project, file, format, diagnostics.slice(0, 1));
      hover(project, file, format, end);
      findDefinitions(project, uri, end);
      outline(document, format);
    }
    expect([...diagnosticsOf(new Project([]), file, format).values()]).toEqual([]);
  },
);

const WORKFLOWS = EXAMPLES.filter(([, format]) => format === "workflow").map(([name]) => name);

test.each(WORKFLOWS)(
  "with the names of %s renamed, its pinned scenarios pass",
  { timeout: 900_000 },
  async (name) => {
    const root = copyOf(dirname(name));
    const file = join(root, name.slice(dirname(name).length));
    const scenarios = file.replace(/yaml$/, "scenarios.yaml");
    writeFileSync(
      scenarios,
      readFileSync(scenarios, "utf8").replace(/^scenarios:\n([ #].*\n|\n)*/m, (list) =>
        list.replace(/^ {2}- name: .*\n/gm, "$&    requests: {}\n"),
      ),
    );
    await testFile(scenarios, { update: true });
    expect(readFileSync(scenarios, "utf8")).toMatch(/requests:\n/);

    const refused = new Map();
    let renamed = 0;
    for (;;) {
      const project = new Project([], [root]);
      const next = indexFile(project, file).occurrences.find(
        ({ name, declares, implicit }) =>
          declares && !implicit && !name.text.endsWith("New") && !refused.has(name.text),
      );
      if (!next) break;
      const { uri, range } = project.locationOf(next.place);
      try {
        const { changes } = rename(
          project,
          uri,
          range.start,
          `${next.name.text.replaceAll("-", "_")}New`,
        );
        for (const [changed, edits] of Object.entries(changes)) {
          const path = fileURLToPath(changed);
          writeFileSync(path, TextDocument.applyEdits(project.document(path), edits));
        }
        renamed++;
      } catch (error) {
        if (error.code !== "cannot_rename") throw error;
        refused.set(next.name.text, error.message);
      }
    }
    for (const scenario of await loadScenarios(scenarios))
      expect((await scenario.run()).problems).toEqual([]);
    expect(renamed, [...refused.values()].join("\n")).toBeGreaterThan(refused.size);
  },
);
