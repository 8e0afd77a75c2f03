// One run: its totals, how it ended, and the graph, timeline and details side by side.

import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { totalTokens } from "../../protocol/usage.js";
import { formatCost, formatCount, formatDuration } from "../../runs/tree/describe.js";
import type { Entry } from "../../runs/tree/entry.js";
import type { RunTree } from "../../runs/tree/tree.js";
import { Details } from "./details.js";
import { GraphPane } from "./graph-pane.js";
import type { LoadedRun } from "./loaded-run.js";
import { Facts, formatMoment, Pill } from "./parts.js";
import { Timeline } from "./timeline.js";
import { Text } from "./value.js";

const PANES = ["Graph", "Timeline", "Details"] as const;

function totalsOf({ root: { spent }, ending }: RunTree, now: number): [string, string][] {
  const counted = (count?: number): string => (count ? formatCount(count) : "");
  return [
    ["Time", formatDuration(now)],
    ["Sessions", counted(ending?.usage.agentSessions)],
    ["Judge requests", counted(ending?.usage.judgeRequests)],
    ["Reviews", counted(ending?.usage.reviews)],
    ["Tool calls", counted(ending?.usage.toolCalls)],
    ["Tokens", counted(totalTokens(spent))],
    ["Cost", formatCost(spent)],
  ];
}

interface Stop {
  address: string;
  why: string;
  canResume?: true;
}

/** Where the run stopped short, and why. */
function stopOf({ ending, root }: RunTree): Stop | undefined {
  if (root.status === "interrupted" || root.status === "cancelled") {
    return {
      address: "",
      why: "The run stopped before its end. To go on with it:",
      canResume: true,
    };
  }
  const { error, escalation, questions: [question, ...others] = [] } = ending ?? {};
  if (error) return { address: error.address, why: `${error.code}: ${error.message}` };
  if (escalation) return { address: escalation.address, why: escalation.reason };
  const more = others.length > 0 ? ` (and ${formatCount(others.length)} more)` : "";
  if (question) return { address: question.address, why: question.question + more };
  const wakeAt = ending?.wakeAt;
  if (wakeAt === undefined) return undefined;
  return { address: "", why: `The run waits until ${formatMoment(wakeAt)}.` };
}

interface Props {
  run: LoadedRun;
  /** The way back to the list or the report. */
  back?: ComponentChildren;
  /** Set when the page is served: the forms of open questions. */
  live?: {
    forms(selected: Entry, showAll: () => void): ComponentChildren;
  };
}

export function RunView({ run, back, live }: Props): JSX.Element {
  const { tree, opening } = run;
  const { root } = tree;
  const stop = stopOf(tree);
  const stopped = tree.entries.get(stop?.address ?? "") ?? root;
  const [selected, setSelected] = useState<Entry>(stopped);
  // Only a narrow window shows one pane at a time.
  const [pane, setPane] = useState<(typeof PANES)[number]>("Timeline");
  const details = useRef<HTMLElement>(null);
  useLayoutEffect(() => void details.current?.scrollTo(0, 0), [selected]);
  const isTicking = live && root.status === "running";
  const now = isTicking ? Math.max(tree.now, Date.now() - (tree.origin ?? 0)) : tree.now;
  return (
    <div class="run">
      <header class="top">
        {back}
        <div class="heading">
          <h1>{root.label}</h1>
          <Pill status={root.status} />
          <small>
            <code>{opening.runId}</code> · {formatMoment(opening.startedAt)}
          </small>
        </div>
        <Facts class="totals" facts={totalsOf(tree, now)} />
      </header>
      {stop && (
        <p class={`banner notice ${root.status}`}>
          {stop.address && (
            <button type="button" class="link" onClick={() => setSelected(stopped)}>
              {stop.address}
            </button>
          )}{" "}
          <Text text={stop.why} first={400} />
          {stop.canResume && (
            <code class="command" dir="ltr">
              {opening.resumeCommand}
            </code>
          )}
        </p>
      )}
      <nav class="tabs">
        {PANES.map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === pane}
            onClick={() => setPane(name)}
          >
            {name}
          </button>
        ))}
      </nav>
      <main class="panes" data-pane={pane}>
        <section class="pane graph-pane" aria-label="Graph" tabIndex={-1}>
          <GraphPane run={run} selected={selected} onSelect={setSelected} />
        </section>
        <section class="pane timeline-pane">
          <Timeline run={run} selected={selected} now={now} onSelect={setSelected} />
        </section>
        <section ref={details} class="pane details-pane" aria-label="Details">
          {live?.forms(selected, () => setSelected(root))}
          <Details
            key={selected.address}
            run={run}
            entry={selected}
            now={now}
            onSelect={setSelected}
          />
        </section>
      </main>
    </div>
  );
}
