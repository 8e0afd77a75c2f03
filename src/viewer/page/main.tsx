// The page's entry. With a run written into it, it shows that run; otherwise it asks its server.
import { render } from "preact";
import { LoadedRun, unpack } from "./loaded-run.js";
import { RunView } from "./run-view.js";
import { guardText } from "./safe-text.js";
import { Viewer } from "./viewer.js";

const embedded = document.getElementById("run")?.textContent;

guardText();
render(
  embedded ? <RunView run={new LoadedRun(unpack(JSON.parse(embedded)))} /> : <Viewer />,
  document.getElementById("root") as HTMLElement,
);
