// The packaged extension in a real VS Code: `code-server` on the PATH, shown in Chromium.
// Build it first, with `npm run package` in editors/vscode. UPDATE_PICTURES=1 rewrites docs/images/vscode.png.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { docket, folder, ROOT } from "../support/cli.js";
import { CHROMIUM } from "./browsers.js";

const PATIENCE = { timeout: 180_000, interval: 500 };

const SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "workbench.enableExperiments": false,
  "json.schemaDownload.enable": false,
  "chat.disableAIFeatures": true,
  "npm.fetchOnlinePackageInfo": false,
  "git.enabled": false,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "editor.minimap.enabled": false,
  "editor.wordBasedSuggestions": "off",
  "files.autoSave": "off",
  "terminal.integrated.gpuAcceleration": "off",
  "security.workspace.trust.startupPrompt": "never",
};

/** Gives its URL. */
async function startCodeServer() {
  const home = folder({ "data/User/settings.json": SETTINGS, "config.yaml": "auth: none\n" });
  // It needs the newer Node.js that is installed beside it.
  const folders = process.env.PATH.split(delimiter);
  const PATH = [folders.find((bin) => existsSync(join(bin, "code-server"))), ...folders].join(
    delimiter,
  );
  const env = { PATH, HOME: home, EXTENSIONS_GALLERY: "{}" };
  const places = [
    "--config",
    join(home, "config.yaml"),
    "--user-data-dir",
    join(home, "data"),
    "--extensions-dir",
    join(home, "extensions"),
  ];
  const extension = join(ROOT, "editors/vscode/docket.vsix");
  await promisify(execFile)(
    "code-server",
    [...places, "--disable-telemetry", "--install-extension", extension],
    { env },
  );
  const flags = [
    "--bind-addr",
    "127.0.0.1:0",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-proxy",
    "--disable-workspace-trust",
  ];
  const server = spawn("code-server", [...places, ...flags], { env, detached: true });
  const closed = once(server, "exit");
  onTestFinished(async () => {
    // Its own process group, with the extension host and the language server.
    process.kill(-server.pid, "SIGKILL");
    await closed;
  });
  let log = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => (log += chunk));
  await expect.poll(() => log, PATIENCE).toMatch(/listening on http:\S+\s/);
  return /listening on (http:\S+)/.exec(log)[1];
}

test("VS Code checks, completes, draws and renames a workflow, and runs a scenario", {
  timeout: 900_000,
}, async () => {
  const cwd = join(folder(), "support");
  await docket(["init", cwd]);
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/docket"));
  const url = await startCodeServer();
  const browser = await chromium.launch(CHROMIUM);
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  page.setDefaultTimeout(PATIENCE.timeout);
  const { keyboard } = page;
  const shown = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
  const graph = page
    .locator("iframe.webview")
    .contentFrame()
    .locator("#active-frame")
    .contentFrame();

  async function pick(typed, choice) {
    await keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(typed);
    await page.locator(".quick-input-list .monaco-list-row", { hasText: choice }).first().click();
    await page.locator(".quick-input-widget").waitFor({ state: "hidden" });
  }

  /** Puts the cursor after a text of the workflow as it was saved. */
  async function goAfter(text) {
    const saved = readFileSync(join(cwd, "support.yaml"), "utf8");
    const lines = saved.slice(0, saved.indexOf(text) + text.length).split("\n");
    await pick(`:${lines.length}:${lines.at(-1).length + 1}`, `line ${lines.length}`);
  }

  await page.goto(`${url}?folder=${encodeURIComponent(cwd)}`);
  await page.getByRole("treeitem", { name: "support.yaml" }).dblclick();
  await shown(".view-line", "version");
  await goAfter("Not a refund: {text");
  await keyboard.type("t");
  await page.locator(".squiggly-error").first().waitFor();
  await keyboard.press("Backspace");
  await page.locator(".squiggly-error").waitFor({ state: "detached" });
  await keyboard.press("Escape");
  await pick(">Docket: Show Graph", "Show Graph");
  await graph.locator('[data-box="reply"]').waitFor();

  await goAfter('result: "{');
  await keyboard.press("Control+Space");
  await shown(".suggest-widget .monaco-list-row", "tone");
  await keyboard.press("Escape");

  await goAfter("label: re");
  await keyboard.press("F2");
  await page.locator(".rename-box input").fill("answer");
  await keyboard.press("Enter");
  await graph.locator('[data-box="answer"]').waitFor();

  await page.getByRole("treeitem", { name: "support.scenarios.yaml" }).first().click();
  await page.locator(".codelens-decoration a", { hasText: "Run scenario" }).first().click();
  await shown(".xterm-rows", /1 passed/);
  expect(readFileSync(join(cwd, "support.scenarios.yaml"), "utf8")).toContain("skipped: [answer]");

  if (!process.env.UPDATE_PICTURES) return;
  await pick(">View: Toggle Panel Visibility", "Toggle Panel Visibility");
  await page.getByRole("tab", { name: /^support.yaml/ }).click();
  await pick(">View: Toggle Primary Side Bar Visibility", "Toggle Primary Side Bar");
  await goAfter("state: [answer");
  await keyboard.type("s");
  await page.locator(".squiggly-error").first().waitFor();
  await keyboard.type(", ");
  await keyboard.press("Control+Space");
  await shown(".suggest-widget .monaco-list-row", "text");
  await page.mouse.move(900, 650);
  await page.locator(".monaco-hover:visible").waitFor({ state: "hidden" });
  await page.screenshot({ path: join(ROOT, "docs/images/vscode.png") });
});
