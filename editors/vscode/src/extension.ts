// Starts `docket lsp` for each workspace folder that has a Docket. All the knowledge is the server's.
import {
  commands,
  type ExtensionContext,
  ProcessExecution,
  Task,
  tasks,
  Uri,
  type WorkspaceFolder,
  window,
  workspace,
} from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { AS_NODE, findDocket } from "./docket";
import { showGraph } from "./graph";

const RUN_SCENARIO = "docket.runScenario";
const NOT_INSTALLED =
  'This folder has no Docket. Install it there or set "docket.path", then run "Docket: Restart Language Server".';

/** By the folder's URI. */
const clients = new Map<string, LanguageClient>();

const clientOf = (file: Uri) => clients.get(String(workspace.getWorkspaceFolder(file)?.uri));

async function start(folder: WorkspaceFolder): Promise<void> {
  const main = findDocket(folder);
  if (!main) return;
  const options = { cwd: folder.uri.fsPath, env: { ...process.env, ...AS_NODE } };
  const server = { command: process.execPath, args: [main, "lsp", "--stdio"], options };
  const pattern = { baseUri: folder.uri.toString(), pattern: "**/*.{yaml,yml,json}" };
  const client = new LanguageClient("docket", "Docket", server, {
    documentSelector: [{ scheme: "file", pattern }],
    workspaceFolder: folder,
    initializationOptions: { runScenarioCommand: RUN_SCENARIO },
  });
  clients.set(folder.uri.toString(), client);
  await client.start();
}

export async function deactivate(): Promise<void> {
  const running = [...clients.values()];
  clients.clear();
  await Promise.allSettled(running.map((client) => client.dispose()));
}

/** A client that fails to start tells the user itself. */
async function restart(): Promise<void> {
  await deactivate();
  await Promise.allSettled((workspace.workspaceFolders ?? []).map(start));
}

async function runScenario(uri: string, name: string): Promise<void> {
  const file = Uri.parse(uri);
  const folder = workspace.getWorkspaceFolder(file);
  const main = folder && findDocket(folder);
  if (!folder || !main) return void window.showErrorMessage(NOT_INSTALLED);
  await workspace.saveAll();
  // No shell reads the arguments, so a scenario's name stays text.
  // The editor would fill in a variable such as a command's result, so the filter stops before one.
  const filter = name.replace(/\$\{.*/s, "");
  const args = [main, "test", file.fsPath, `--filter=${filter}`];
  if (filter === name) args.push("--exact");
  const execution = new ProcessExecution(process.execPath, args, { env: AS_NODE });
  await tasks.executeTask(
    new Task({ type: "docket" }, folder, "scenario", "docket", execution, []),
  );
}

function showActiveGraph(): void {
  const file = window.activeTextEditor?.document.uri;
  if (file && clientOf(file)) showGraph(file, () => clientOf(file));
  else void window.showErrorMessage(file ? NOT_INSTALLED : "Open a workflow first.");
}

export async function activate({ subscriptions }: ExtensionContext): Promise<void> {
  subscriptions.push(
    commands.registerCommand(RUN_SCENARIO, runScenario),
    commands.registerCommand("docket.showGraph", showActiveGraph),
    commands.registerCommand("docket.restart", restart),
    workspace.onDidChangeWorkspaceFolders(restart),
    workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration("docket") && restart(),
    ),
  );
  await restart();
}
