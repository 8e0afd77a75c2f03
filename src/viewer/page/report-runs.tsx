// The runs that are written into a report. A link to one shows it in the report's place.
import { render } from "preact";
import { LoadedRun, unpack } from "./loaded-run.js";
import { linkTo, placeNow } from "./place.js";
import { RunView } from "./run-view.js";

function applyStyle(id: string, applies: boolean): void {
  document.getElementById(id)?.setAttribute("media", applies ? "all" : "not all");
}

export function showRunsOf(report: HTMLElement, root: HTMLElement): void {
  const runs = [...document.querySelectorAll<HTMLElement>("script[data-run]")];
  const back = (
    <a class="back" href={linkTo({})}>
      ‹ Report
    </a>
  );
  let scrolled = 0;

  function show(): void {
    const { run: runId } = placeNow();
    const data = runs.find(({ dataset }) => dataset.run === runId)?.textContent;
    if (!report.hidden) scrolled = scrollY;
    report.hidden = !!data;
    applyStyle("report-style", !data);
    applyStyle("viewer-style", !!data);
    const run = data && new LoadedRun(unpack(JSON.parse(data)));
    render(run ? <RunView key={runId} run={run} back={back} /> : null, root);
    scrollTo(0, run ? 0 : scrolled);
  }

  addEventListener("hashchange", show);
  if (placeNow().run) show();
}
