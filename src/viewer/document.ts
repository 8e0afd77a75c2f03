// The page as a whole document: with one run inside it, or ready to ask the viewer's server.
import { readFileSync } from "node:fs";
import { htmlPage, type Page } from "../markup/html.js";
import { packRun, type RunSlice } from "./run-data.js";

const ROOT = '<div id="root"></div><noscript>This page needs JavaScript.</noscript>';

/** The build bundles both from `src/viewer/page`. The path holds from `src/` too, for tests. */
function bundle(): Pick<Page, "script" | "style"> {
  const read = (name: string): string =>
    readFileSync(new URL(`../../dist/viewer/page/${name}`, import.meta.url), "utf8");
  return { script: read("main.js"), style: read("main.css") };
}

export function runPage(run: RunSlice): string {
  // With no `<` in it, nothing in the data can end its element.
  const data = JSON.stringify(packRun(run, true)).replaceAll("<", "\\u003c");
  return htmlPage({
    ...bundle(),
    title: `${run.header.definition.name} · ${run.header.runId}`,
    body: `${ROOT}<script id="run" type="application/json">${data}</script>`,
  });
}

export function viewerPage(): string {
  return htmlPage({ ...bundle(), title: "Docket", body: ROOT, connects: true });
}
