// The page's entry. It shows the run or the report that is written into it, or else asks its server.
import { render } from "preact";
import { LoadedRun, unpack } from "./loaded-run.js";
import { showRunsOf } from "./report-runs.js";
import { RunView } from "./run-view.js";
import { guardText } from "./safe-text.js";
import { Viewer } from "./viewer.js";

const embedded = document.getElementById("run")?.textContent;
const report = document.getElementById("report");
const root = document.getElementById("root") as HTMLElement;

guardText();
if (report) showRunsOf(report, root);
else if (embedded) render(<RunView run={new LoadedRun(unpack(JSON.parse(embedded)))} />, root);
else render(<Viewer />, root);
