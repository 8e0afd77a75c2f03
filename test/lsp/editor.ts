// An editor for tests: it talks the protocol to a server in this process.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { PassThrough } from "node:stream";
import { fileURLToPath, pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import {
  createConnection,
  createProtocolConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { serve } from "../../src/lsp/server.js";
import { folder, ROOT } from "../support/cli.js";

/** Marks the cursor in a test's text. */
export const CURSOR = "‸";

export function copyOf(example) {
  const root = folder();
  cpSync(join(ROOT, example), root, { recursive: true });
  return root;
}

/** `files` are put on disk, unless it is the path of a folder that has them already. */
export async function startEditor(files = {}, initializationOptions = {}, capabilities = {}) {
  const root = typeof files === "string" ? files : folder(files);
  const [toServer, toClient] = [new PassThrough(), new PassThrough()];
  const server = createConnection(
    new StreamMessageReader(toServer),
    new StreamMessageWriter(toClient),
  );
  serve(server, "test");
  const client = createProtocolConnection(
    new StreamMessageReader(toClient),
    new StreamMessageWriter(toServer),
  );
  const [open, published, errors] = [new Map(), new Map(), []];
  const uriOf = (name) => pathToFileURL(join(root, name)).href;
  const nameOf = (uri) => relative(root, fileURLToPath(uri));
  client.onNotification(
    "textDocument/publishDiagnostics",
    ({ uri, diagnostics }) => void published.set(nameOf(uri), diagnostics),
  );
  client.onNotification("window/logMessage", ({ message }) => void errors.push(message));
  const registered = new Promise((resolve) =>
    client.onRequest("client/registerCapability", ({ registrations }) => resolve(registrations)),
  );
  client.listen();
  onTestFinished(async () => {
    await client.sendRequest("shutdown");
    for (const side of [client, server]) side.dispose();
    if (errors.length > 0) throw new Error(errors.join("\n"));
  });
  const workspaceFolders = [{ uri: pathToFileURL(root).href, name: "test" }];
  await client.sendRequest("initialize", {
    capabilities,
    workspaceFolders,
    initializationOptions,
  });

  const textOf = (name) => open.get(name) ?? readFileSync(join(root, name), "utf8");
  const documentOf = (name) => TextDocument.create(uriOf(name), "", 0, textOf(name));
  let version = 0;

  const editor = {
    root,
    /** What the server first asks to be told of. */
    registered,
    textOf,
    /** Opens the file or replaces its text, without saving. Gives the place of the cursor. */
    async type(name, marked = textOf(name)) {
      const text = marked.replace(CURSOR, "");
      const textDocument = { uri: uriOf(name), version: ++version };
      const wasOpen = open.has(name);
      open.set(name, text);
      await (wasOpen
        ? client.sendNotification("textDocument/didChange", {
            textDocument,
            contentChanges: [{ text }],
          })
        : client.sendNotification("textDocument/didOpen", {
            textDocument: { ...textDocument, languageId: "yaml", text },
          }));
      return { textDocument, position: documentOf(name).positionAt(marked.indexOf(CURSOR)) };
    },
    async close(name) {
      open.delete(name);
      await client.sendNotification("textDocument/didClose", {
        textDocument: { uri: uriOf(name) },
      });
    },
    /** The place of the cursor in a snippet of the file. */
    at(name, snippet) {
      const start = textOf(name).indexOf(snippet.replace(CURSOR, ""));
      if (start < 0) throw new Error(`${name} does not hold ${snippet}`);
      return {
        textDocument: { uri: uriOf(name) },
        position: documentOf(name).positionAt(start + snippet.indexOf(CURSOR)),
      };
    },
    request: (method, params) =>
      client.sendRequest(method.includes("/") ? method : `textDocument/${method}`, params),
    notify: (method, params) => client.sendNotification(method, params),
    /** By file, once the server has dealt with all that was sent. */
    async diagnostics() {
      const roundTrip = () =>
        editor.request("documentSymbol", { textDocument: { uri: uriOf("none") } });
      await roundTrip();
      await new Promise((resolve) => setTimeout(resolve));
      await roundTrip();
      return Object.fromEntries(published);
    },
    underlined: (name, range) => documentOf(name).getText(range),
    /** Such as `flow.yaml:3 draft`. */
    describe: ({ uri, range }) =>
      `${nameOf(uri)}:${range.start.line + 1} ${editor.underlined(nameOf(uri), range)}`,
    edited: (name, edits) => TextDocument.applyEdits(documentOf(name), edits),
    /** Saves an edit's changes, and gives the new texts by file. */
    apply({ changes }) {
      const texts = Object.entries(changes).map(([uri, edits]) => [
        nameOf(uri),
        editor.edited(nameOf(uri), edits),
      ]);
      for (const [name, text] of texts) writeFileSync(join(root, name), text);
      return Object.fromEntries(texts);
    },
  };
  return editor;
}
