// The list of runs, with its filters and pages.

import type { JSX } from "preact";
import type { RunPage, RunStatus, RunSummary } from "../../journal/listing.js";
import { totalTokens } from "../../protocol/usage.js";
import { formatCost, formatCount } from "../../runs/tree/describe.js";
import { withQuery } from "./api.js";
import { formatMoment, Pill } from "./parts.js";
import { linkTo, type Place } from "./place.js";

const STATUSES = Object.keys({
  running: true,
  waiting: true,
  complete: true,
  escalated: true,
  failed: true,
  cancelled: true,
  interrupted: true,
  terminated: true,
} satisfies Record<RunStatus, true>);

/** When a day begins in the browser's time zone. */
function startOfDay(day: string | undefined, daysLater = 0): number | undefined {
  const date = new Date(`${day}T00:00`);
  return date.setDate(date.getDate() + daysLater) || undefined;
}

export function pathOfList({ search, status, workflow, tag, from, to, after }: Place): string {
  const [since, until] = [startOfDay(from), startOfDay(to, 1)];
  return withQuery("api/runs", { search, status, workflow, tag, since, until, after });
}

interface Props {
  place: Place;
  page: RunPage;
  onFilter(place: Place): void;
}

function Filters({ place, page, onFilter }: Props): JSX.Element {
  const bound = (name: keyof Place) => ({
    value: place[name] ?? "",
    onInput: (event: Event) =>
      onFilter({ ...place, after: undefined, [name]: (event.target as HTMLInputElement).value }),
  });
  const suggest = (id: string, values: string[]): JSX.Element => (
    <datalist id={id}>
      {[...new Set(values)].map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  );
  return (
    <search class="filters">
      <label class="grows">
        Search
        <input type="search" placeholder="Id, tag, input or error" {...bound("search")} />
      </label>
      <label>
        Status
        <select {...bound("status")}>
          <option value="">any</option>
          {STATUSES.map((status) => (
            <option key={status}>{status}</option>
          ))}
        </select>
      </label>
      <label>
        Workflow
        <input type="text" list="workflows" {...bound("workflow")} />
      </label>
      <label>
        Tag
        <input type="text" list="tags" {...bound("tag")} />
      </label>
      <label>
        From
        <input type="date" {...bound("from")} />
      </label>
      <label>
        To
        <input type="date" {...bound("to")} />
      </label>
      {suggest(
        "workflows",
        page.runs.map(({ workflow }) => workflow),
      )}
      {suggest(
        "tags",
        page.runs.flatMap(({ tags = [] }) => tags),
      )}
    </search>
  );
}

function RunRow({ run }: { run: RunSummary }): JSX.Element {
  const { runId, workflow, status, startedAt, usage, error, tags = [] } = run;
  const figure = (count: number): string => (count > 0 ? formatCount(count) : "");
  return (
    <tr>
      <td>
        <a href={linkTo({ run: runId })}>{runId}</a>
      </td>
      <td>
        {workflow} <small>{tags.join(", ")}</small>
      </td>
      <td>
        <Pill status={status} /> <small class="wide">{error?.code}</small>
      </td>
      <td class="wide moment">{formatMoment(startedAt)}</td>
      <td class="wide figure">
        {figure(usage.agentTurns + usage.judgeRequests + usage.toolCalls)}
      </td>
      <td class="wide figure">{figure(totalTokens(usage))}</td>
      <td class="wide figure">{formatCost(usage)}</td>
    </tr>
  );
}

export function RunList(props: Props): JSX.Element {
  const { place, page } = props;
  const { runs, next } = page;
  const none =
    linkTo(place) === "#" ? "No runs yet. They appear here as they start." : "No run fits.";
  return (
    <section class="runs">
      <h2>Runs</h2>
      <Filters {...props} />
      {runs.length === 0 ? (
        <p class="empty">{next === undefined ? none : "None of the latest runs fits."}</p>
      ) : (
        <table class="card">
          <thead>
            <tr>
              <th>Run</th>
              <th>Workflow</th>
              <th>Status</th>
              <th class="wide">Started</th>
              <th class="wide figure">Calls</th>
              <th class="wide figure">Tokens</th>
              <th class="wide figure">Cost</th>
            </tr>
          </thead>
          <tbody>
            {runs.map((run) => (
              <RunRow key={run.runId} run={run} />
            ))}
          </tbody>
        </table>
      )}
      <nav class="actions">
        {place.after && <a href={linkTo({ ...place, after: undefined })}>‹ Newest runs</a>}
        {next !== undefined && <a href={linkTo({ ...place, after: next })}>Older runs ›</a>}
      </nav>
    </section>
  );
}
