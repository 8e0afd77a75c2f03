// The server's functions on all the examples, whole.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { TextDocument } from "vscode-languageserver-textdocument";
import { diagnosticsOf } from "../../src/lsp/diagnostics.js";
import { rename } from "../../src/lsp/names/rename.js";
import { indexFile } from "../../src/lsp/names/search.js";
import { Project } from "../../src/lsp/project.js";
import { formatOf } from "../../src/lsp/text/format.js";
import { testFile } from "../../src/scenarios/test-file.js";
import { loadScenarios } from "../../src/testing.js";
import { ROOT } from "../support/cli.js";
import { copyOf } from "./editor.js";
import { EXAMPLES } from "./prefixes.js";

test("the examples are recognised", () => {
  expect(new Set(EXAMPLES.map(([, format]) => format))).toEqual(
    new Set(["workflow", "scenarios", "config"]),
  );
});

test.each(EXAMPLES)("%s has no diagnostic", (name, format) => {
  expect([...diagnosticsOf(new Project([]), join(ROOT, name), format).values()]).toEqual([]);
});

const scenariosOf = (file) => file.replace(/yaml$/, "scenarios.yaml");
const WORKFLOWS = EXAMPLES.map(([name]) => name).filter((name) =>
  existsSync(scenariosOf(join(ROOT, name))),
);

test.each(WORKFLOWS)(
  "with the names of %s renamed, its pinned scenarios pass",
  { timeout: 900_000 },
  async (name) => {
    const root = copyOf(dirname(name));
    const file = join(root, name.slice(dirname(name).length));
    const scenarios = scenariosOf(file);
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
        ({ name, place, declares, implicit }) =>
          declares &&
          !implicit &&
          formatOf(place.file, project.text(place.file)) &&
          !name.text.endsWith("New") &&
          !refused.has(name.text),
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
