// A workflow's graph beside its file. The server draws it, and the page runs no script.
import { basename } from "node:path";
import { type Uri, ViewColumn, window, workspace } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

const TYPING_PAUSE_MS = 200;

function page(svg: string, isStale: boolean): string {
  return `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
  body { padding: 12px; text-align: center; }
  svg { max-width: 100%; height: auto; border-radius: 6px; opacity: ${isStale ? 0.5 : 1}; }
</style>
${isStale ? "<p>The file cannot be read as a workflow just now.</p>" : ""}${svg}`;
}

export function showGraph(uri: Uri, currentClient: () => LanguageClient | undefined): void {
  const beside = { viewColumn: ViewColumn.Beside, preserveFocus: true };
  const panel = window.createWebviewPanel(
    "docket.graph",
    `Graph of ${basename(uri.fsPath)}`,
    beside,
  );
  let svg = "";
  let timer: NodeJS.Timeout | undefined;
  let isOpen = true;

  async function draw(): Promise<void> {
    const params = { textDocument: { uri: uri.toString() } };
    const drawn = await currentClient()?.sendRequest<{ svg: string } | null>(
      "docket/graph",
      params,
    );
    svg = drawn?.svg ?? svg;
    if (isOpen) panel.webview.html = page(svg, !drawn);
  }

  // Any file may be a child of this workflow.
  const edits = workspace.onDidChangeTextDocument(({ document }) => {
    if (document.uri.scheme !== "file") return;
    clearTimeout(timer);
    timer = setTimeout(draw, TYPING_PAUSE_MS);
  });
  panel.onDidDispose(() => {
    isOpen = false;
    clearTimeout(timer);
    edits.dispose();
  });
  void draw();
}
