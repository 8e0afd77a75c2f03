// The open questions and the runs.

import type { JSX } from "preact";
import type { RunSummary } from "../../journal/store.js";
import { totalTokens } from "../../protocol/usage.js";
import { formatCost, formatCount } from "../../runs/tree/describe.js";
import { formatMoment, Pill, useMore } from "./parts.js";
import { QuestionForm } from "./question-form.js";

function RunLink({ runId }: { runId: string }): JSX.Element {
  return <a href={`#${new URLSearchParams({ run: runId })}`}>{runId}</a>;
}

export function Inbox({ runs }: { runs: RunSummary[] }): JSX.Element | null {
  const open = runs.flatMap((run) => run.questions?.map((question) => ({ run, question })) ?? []);
  const [shown, more] = useMore(open.length, 10, "questions");
  if (open.length === 0) return null;
  return (
    <section class="inbox">
      <h2>
        Inbox <span class="pill waiting">{formatCount(open.length)}</span>
      </h2>
      {open.slice(0, shown).map(({ run: { runId, workflow }, question }) => (
        <div key={JSON.stringify([runId, question.address])} class="card">
          <small>
            {workflow} · <RunLink runId={runId} /> · <code>{question.address}</code>
          </small>
          <QuestionForm runId={runId} question={question} />
        </div>
      ))}
      {more}
    </section>
  );
}

function RunRow({ run }: { run: RunSummary }): JSX.Element {
  const { runId, workflow, status, startedAt, usage, error } = run;
  const figure = (count: number): string => (count > 0 ? formatCount(count) : "");
  return (
    <tr>
      <td>
        <RunLink runId={runId} />
      </td>
      <td>{workflow}</td>
      <td>
        <Pill status={status} /> <small class="wide">{error?.code}</small>
      </td>
      <td class="wide">{formatMoment(startedAt)}</td>
      <td class="wide figure">
        {figure(usage.agentTurns + usage.judgeRequests + usage.toolCalls)}
      </td>
      <td class="wide figure">{figure(totalTokens(usage))}</td>
      <td class="wide figure">{formatCost(usage)}</td>
    </tr>
  );
}

export function RunTable({ runs }: { runs: RunSummary[] }): JSX.Element {
  const [shown, more] = useMore(runs.length, 100, "runs");
  if (runs.length === 0) {
    return (
      <p class="empty">
        No runs yet. Start one with <code>docket run FILE</code>, and it appears here.
      </p>
    );
  }
  return (
    <section class="runs">
      <h2>Runs</h2>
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
          {runs.slice(0, shown).map((run) => (
            <RunRow key={run.runId} run={run} />
          ))}
        </tbody>
      </table>
      {more}
    </section>
  );
}
