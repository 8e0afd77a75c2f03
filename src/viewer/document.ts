// The page as a whole document: with one run inside it, or ready to ask the viewer's server.
import { readFileSync } from "node:fs";
import { escapeMarkup } from "../markup/escape.js";
import { htmlPage, type Page } from "../markup/html.js";
import { packRun, type RunSlice } from "./run-data.js";

const ROOT = '<div id="root"></div><noscript>This page needs JavaScript.</noscript>';

/** The build bundles both from `src/viewer/page`. The path holds from `src/` too, for tests. */
function bundle(): Pick<Page, "script" | "style"> {
  const read = (name: string): string =>
    readFileSync(new URL(`../../dist/viewer/page/${name}`, import.meta.url), "utf8");
  return { script: read("main.js"), style: read("main.css") };
}

/** With no `<` in it, nothing in the data can end its element. */
export const embeddedRun = (run: RunSlice): string =>
  JSON.stringify(packRun(run, true)).replaceAll("<", "\\u003c");

export function runPage(run: RunSlice): string {
  const data = embeddedRun(run);
  return htmlPage({
    ...bundle(),
    title: `${run.header.definition.name} · ${run.header.runId}`,
    body: `${ROOT}<script id="run" type="application/json">${data}</script>`,
  });
}

/** A report whose links to `#run=ID` open that run in its place. `runs` has `embeddedRun` by id. */
export function reportPage({ title, body, style }: Page, runs: Map<string, string>): string {
  const viewer = bundle();
  const data = [...runs].map(
    ([runId, run]) =>
      `<script type="application/json" data-run="${escapeMarkup(runId)}">${run}</script>`,
  );
  // Only one of the two style sheets applies at a time.
  const parts = [
    `<style id="report-style">${style}</style>`,
    `<style id="viewer-style" media="not all">${viewer.style}</style>`,
    `<div id="report">${body}</div><div id="root"></div>`,
  ];
  return htmlPage({ title, script: viewer.script, body: [...parts, ...data].join("\n") });
}

export function viewerPage(): string {
  return htmlPage({ ...bundle(), title: "Docket", body: ROOT, connects: true });
}
