// The served page: the inbox and the list of runs, or one run as it goes on.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { RunPage } from "../../journal/listing.js";
import { isWithin } from "../../protocol/addresses.js";
import { type Entry, lineage } from "../../runs/tree/entry.js";
import type { PackedRun } from "../run-data.js";
import { request, usePolling, withQuery } from "./api.js";
import { Inbox, Notices, useQuestions } from "./inbox.js";
import { LabelLink, Labelling } from "./labelling.js";
import { LoadedRun, unpack } from "./loaded-run.js";
import { Problem } from "./parts.js";
import { linkTo, type Place, usePlace, useScrollMemory } from "./place.js";
import { pathOfList, RunList } from "./run-list.js";
import { RunView } from "./run-view.js";
import { Account, RequireSession } from "./sign-in.js";

async function loadMore(runId: string, before?: LoadedRun): Promise<LoadedRun> {
  const query = { id: runId, cursor: before?.cursor, startedAt: before?.opening.startedAt };
  const data = unpack(await request<PackedRun>(withQuery("api/run", query)));
  // A second opening is that of another run, which has taken a deleted one's id.
  if (!before || data.opening) return new LoadedRun(data);
  before.add(data);
  return before;
}

/** Whether the question is asked by the entry, or anywhere inside it. */
function asks({ tree }: LoadedRun, entry: Entry, address: string): boolean {
  const asker = tree.entries.get(address);
  if (asker) return lineage(asker).includes(entry);
  return entry === tree.root || isWithin(address, new Set([entry.address]));
}

function LiveRun({ runId, list }: { runId: string; list: Place }): JSX.Element {
  const { value: run, problem } = usePolling<LoadedRun>(runId, (it) => loadMore(runId, it), 500);
  const { questions = [], loadMore: loadQuestions } = useQuestions(runId) ?? {};
  const back = (
    <a class="back" href={linkTo(list)}>
      ‹ Runs
    </a>
  );
  function forms(selected: Entry, showAll: () => void): JSX.Element {
    const here = questions.filter(({ address }) => run && asks(run, selected, address));
    return (
      <>
        <Notices />
        <Inbox key={selected.address} questions={here} loadMore={loadQuestions} />
        {here.length < questions.length && (
          <p class="inbox">
            <button type="button" class="link" onClick={showAll}>
              Show the run's open questions ({questions.length})
            </button>
          </p>
        )}
      </>
    );
  }
  return (
    <>
      {run ? (
        <RunView key={run.opening.startedAt} run={run} back={back} live={{ forms }} />
      ) : (
        <header class="top">{back}</header>
      )}
      <Problem problem={problem} />
    </>
  );
}

function Home({ place, onFilter }: { place: Place; onFilter(place: Place): void }): JSX.Element {
  const path = pathOfList(place);
  const pauseMs = place.search ? 5000 : 1000;
  const { value: page, problem } = usePolling(path, () => request<RunPage>(path), pauseMs);
  const open = useQuestions();
  useScrollMemory(place, page !== undefined && open !== undefined);
  return (
    <>
      <header class="top">
        <h1>Docket</h1>
        <LabelLink>Label answers</LabelLink>
        <Account />
      </header>
      <main class="home">
        <Notices />
        {open && <Inbox {...open} />}
        {(page || problem) && (
          <RunList key="runs" place={place} page={page ?? { runs: [] }} onFilter={onFilter} />
        )}
      </main>
      <Problem problem={problem} />
    </>
  );
}

export function Viewer(): JSX.Element {
  const [place, replace] = usePlace();
  const list = useRef<Place>({});
  function page(): JSX.Element {
    if (place.run !== undefined)
      return <LiveRun key={place.run} runId={place.run} list={list.current} />;
    if (place.page === "labels") return <Labelling workflow={place.workflow} node={place.node} />;
    list.current = place;
    return <Home place={place} onFilter={replace} />;
  }
  return <RequireSession>{page()}</RequireSession>;
}
