// The served page: the inbox and the list of runs, or one run as it goes on.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { RunSummary } from "../../journal/store.js";
import type { PackedRun } from "../run-data.js";
import { request, usePolling } from "./api.js";
import { Inbox, RunTable } from "./lists.js";
import { LoadedRun, unpack } from "./loaded-run.js";
import { RunView } from "./run-view.js";

const runInLocation = (): string | null => new URLSearchParams(location.hash.slice(1)).get("run");

/** While a run is resumed it lists no questions, but a half-filled form must not vanish. */
async function listRuns(before: RunSummary[] = []): Promise<RunSummary[]> {
  const asked = new Map(before.map(({ runId, questions }) => [runId, questions]));
  const runs = await request<RunSummary[]>("runs");
  return runs.map((run) =>
    run.status === "running" ? { ...run, questions: asked.get(run.runId) } : run,
  );
}

function Problem({ problem }: { problem?: string }): JSX.Element | null {
  if (problem === undefined) return null;
  return (
    <p class="toast notice failed" role="alert">
      {problem}
    </p>
  );
}

function LiveRun({ runId, runs }: { runId: string; runs: RunSummary[] }): JSX.Element {
  const { value: run, problem } = usePolling(async (before?: LoadedRun) => {
    const query = new URLSearchParams({ id: runId, cursor: String(before?.cursor ?? 0) });
    const data = unpack(await request<PackedRun>(`run?${query}`));
    before?.add(data);
    return before ?? new LoadedRun(data);
  }, 500);
  const back = (
    <a class="back" href="#runs">
      ‹ Runs
    </a>
  );
  const forms = <Inbox runs={runs.filter((it) => it.runId === runId)} />;
  return (
    <>
      {run ? <RunView run={run} live={{ back, forms }} /> : <header class="top">{back}</header>}
      <Problem problem={problem} />
    </>
  );
}

export function Viewer(): JSX.Element {
  const [runId, setRunId] = useState(runInLocation);
  const { value: runs, problem } = usePolling(listRuns, 1000);
  useEffect(() => addEventListener("hashchange", () => setRunId(runInLocation())), []);
  const open = runs?.reduce((sum, { questions = [] }) => sum + questions.length, 0);
  useEffect(() => {
    document.title = open ? `(${open}) Docket` : "Docket";
  }, [open]);
  if (runId !== null) return <LiveRun key={runId} runId={runId} runs={runs ?? []} />;
  return (
    <>
      <header class="top">
        <h1>Docket</h1>
      </header>
      <main class="home">
        {runs && <Inbox runs={runs} />}
        {runs && <RunTable runs={runs} />}
      </main>
      <Problem problem={problem} />
    </>
  );
}
