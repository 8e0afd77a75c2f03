// Keeps the editor's diagnostics current as files change.
import type { Diagnostic, PublishDiagnosticsParams } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { diagnosticsOf } from "./diagnostics.js";
import { fileOf, type Project } from "./project.js";
import { formatOf } from "./text/format.js";

interface Checked {
  byUri: Map<string, Diagnostic[]>;
  filesRead: Set<string>;
}

interface Editor {
  open(): TextDocument[];
  project(): Project;
  publish(params: PublishDiagnosticsParams): void;
  logError(error: unknown): void;
}

export class Publisher {
  /** By the URI of the open file that was checked. */
  readonly #checked = new Map<string, Checked>();
  #changed = new Set<string | undefined>();
  #timer?: NodeJS.Timeout;

  constructor(private readonly editor: Editor) {}

  /** With no URI, any file may have changed. Edits that are already queued are checked together. */
  changed(uri?: string): void {
    this.#changed.add(uri && fileOf(uri));
    this.#timer ??= setTimeout(() => this.#update(), 0);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #check({ uri }: TextDocument, project: Project): Checked | undefined {
    const file = fileOf(uri);
    try {
      const format = formatOf(file, project.document(file).getText());
      if (!format) return undefined;
      const byUri = new Map([[uri, []], ...diagnosticsOf(project, file, format)]);
      return { byUri, filesRead: project.filesRead };
    } catch (error) {
      this.editor.logError(error);
      return undefined;
    }
  }

  #update(): void {
    const changed = this.#changed;
    [this.#changed, this.#timer] = [new Set(), undefined];
    const open = new Map(this.editor.open().map((document) => [document.uri, document]));
    const project = this.editor.project();
    const touched = new Set<string>();
    for (const uri of new Set([...open.keys(), ...this.#checked.keys()])) {
      const [document, before] = [open.get(uri), this.#checked.get(uri)];
      const inputs = [undefined, fileOf(uri), ...(before?.filesRead ?? [])];
      if (!inputs.some((file) => changed.has(file))) continue;
      const after = document && this.#check(document, project.fork());
      if (after) this.#checked.set(uri, after);
      else this.#checked.delete(uri);
      for (const result of [before, after])
        for (const key of result?.byUri.keys() ?? []) touched.add(key);
    }
    for (const uri of touched) {
      // A child that is open beside its parent is checked twice.
      const all = [...this.#checked.values()].flatMap(({ byUri }) => byUri.get(uri) ?? []);
      const diagnostics = [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
      this.editor.publish({ uri, version: open.get(uri)?.version, diagnostics });
    }
  }
}
