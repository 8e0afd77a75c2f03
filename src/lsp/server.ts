// The language server: which request goes to which function.
import {
  CodeActionKind,
  type Connection,
  DidChangeTextDocumentNotification,
  DidChangeWatchedFilesNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  type InitializeParams,
  LSPErrorCodes,
  ResponseError,
  type ServerCapabilities,
  type TextDocumentIdentifier,
  TextDocumentSyncKind,
  TextDocuments,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { DocketError } from "../base/errors.js";
import { graphOf } from "../graph/graph.js";
import { toSvg } from "../graph/svg.js";
import { allNodes } from "../language/nodes.js";
import { complete } from "./completion/complete.js";
import { hover } from "./hover.js";
import { prepareRename, rename } from "./names/rename.js";
import { findDefinitions, findReferences } from "./names/search.js";
import { outline, scenarioLenses } from "./outline.js";
import { fileOf, Project } from "./project.js";
import { Publisher } from "./publisher.js";
import { quickFixes } from "./quick-fixes.js";
import { type Format, formatOf } from "./text/format.js";

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  completionProvider: { triggerCharacters: ["{", ".", "[", '"', "'"] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  renameProvider: { prepareProvider: true },
  documentSymbolProvider: true,
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
};

/** Children, schemas, agents, instructions, code and a judge's examples. */
const NAMED_FILES = "**/*.{yaml,yml,json,md,markdown,txt,js,mjs,csv,tsv,jsonl,ndjson}";

/** Asks to hear of the other files that workflows name, where the editor allows it. */
async function watchOtherFiles(
  { client }: Connection,
  { capabilities }: InitializeParams,
): Promise<void> {
  if (capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration) {
    const watchers = [{ globPattern: NAMED_FILES }];
    await client.register(DidChangeWatchedFilesNotification.type, { watchers });
  }
  if (capabilities.textDocument?.synchronization?.dynamicRegistration) {
    const documentSelector = ["javascript", "markdown"].map((language) => ({
      language,
      scheme: "file",
    }));
    const syncKind = TextDocumentSyncKind.Incremental;
    await client.register(DidChangeTextDocumentNotification.type, { documentSelector, syncKind });
    await client.register(DidCloseTextDocumentNotification.type, { documentSelector });
    await client.register(DidOpenTextDocumentNotification.type, { documentSelector });
  }
}

/** Null while some of the nodes cannot be read. Other errors do not change the picture. */
async function drawGraph(project: Project, file: string): Promise<{ svg: string } | null> {
  const { workflow } = project.analyse(file);
  if (!workflow || allNodes(workflow.definition).some(({ node }) => node.node === "invalid"))
    return null;
  const { layOut } = await import("../graph/layout.js");
  return { svg: toSvg(layOut(graphOf(workflow.definition))) };
}

export function serve(connection: Connection, version: string): void {
  const documents = new TextDocuments(TextDocument);
  let client: InitializeParams;
  let folders: string[] = [];
  const currentProject = () => new Project(documents.all(), folders);
  const logError = (error: unknown) =>
    connection.console.error(String((error as Error).stack ?? error));
  const publisher = new Publisher({
    open: () => documents.all(),
    project: currentProject,
    publish: (params) => void connection.sendDiagnostics(params),
    logError,
  });

  /** A handler that is called only for Docket's own files. */
  function handler<Params extends { textDocument: TextDocumentIdentifier }, Result>(
    handle: (
      params: Params,
      at: { project: Project; file: string; format: Format; uri: string },
    ) => Result,
  ): (params: Params) => Result | null {
    return (params) => {
      const { uri } = params.textDocument;
      const [project, file] = [currentProject(), fileOf(uri)];
      const text = project.text(file);
      const format = text === undefined ? undefined : formatOf(file, text);
      try {
        return format ? (handle(params, { project, file, format, uri }) ?? null) : null;
      } catch (error) {
        if (error instanceof DocketError)
          throw new ResponseError(LSPErrorCodes.RequestFailed, error.message);
        // Code or schemas too deep to follow, which the diagnostics report.
        if (error instanceof RangeError) return null;
        throw error;
      }
    };
  }

  connection.onInitialize((params) => {
    client = params;
    const uris =
      params.workspaceFolders?.map(({ uri }) => uri) ?? (params.rootUri ? [params.rootUri] : []);
    folders = uris.map((uri) => fileOf(uri).replace(/(?<=.)[\\/]$/, ""));
    const lenses = params.initializationOptions?.runScenarioCommand ? { codeLensProvider: {} } : {};
    return {
      capabilities: { ...CAPABILITIES, ...lenses },
      serverInfo: { name: "docket", version },
    };
  });
  connection.onShutdown(() => publisher.stop());
  connection.onInitialized(() => void watchOtherFiles(connection, client).catch(logError));

  documents.onDidChangeContent(({ document }) => publisher.changed(document.uri));
  documents.onDidClose(({ document }) => publisher.changed(document.uri));
  // A saved or new file may be an agent in a folder, which no workflow has asked for by name.
  documents.onDidSave(() => publisher.changed());
  connection.onDidChangeWatchedFiles(() => publisher.changed());

  connection.onCompletion(
    handler(({ position }, { project, file, format }) => complete(project, file, format, position)),
  );
  connection.onHover(
    handler(({ position }, { project, file, format }) => hover(project, file, format, position)),
  );
  connection.onDefinition(
    handler(({ position }, { project, uri }) => findDefinitions(project, uri, position)),
  );
  connection.onReferences(
    handler(({ position, context }, { project, uri }) =>
      findReferences(project, uri, position, context.includeDeclaration),
    ),
  );
  connection.onPrepareRename(
    handler(({ position }, { project, uri }) => prepareRename(project, uri, position)),
  );
  connection.onRenameRequest(
    handler(({ position, newName }, { project, uri }) => rename(project, uri, position, newName)),
  );
  connection.onDocumentSymbol(
    handler((_, { project, file, format }) => outline(project.document(file), format)),
  );
  connection.onCodeAction(
    handler(({ context }, { project, file, format }) =>
      quickFixes(project, file, format, context.diagnostics),
    ),
  );
  connection.onCodeLens(
    handler((_, { project, file, format }) =>
      format === "scenarios"
        ? scenarioLenses(project.document(file), client.initializationOptions?.runScenarioCommand)
        : [],
    ),
  );
  connection.onRequest(
    "docket/graph",
    handler((_, { project, file, format }) =>
      format === "workflow" ? drawGraph(project, file) : null,
    ),
  );

  documents.listen(connection);
  connection.listen();
}
