// The labelling page: the list of judges, and one judge's answers from the least sure on.
import type { ComponentChildren, JSX } from "preact";
import { useContext, useEffect, useLayoutEffect, useState } from "preact/hooks";
import { plural } from "../../base/wording.js";
import { formatCount } from "../../runs/tree/describe.js";
import type { JudgeTally } from "../replies.js";
import { request, usePolling } from "./api.js";
import { LabelOptions, useKeys } from "./label-options.js";
import { LabelSession, type Step } from "./label-session.js";
import { mayLabel, nameOf } from "./labels.js";
import { Problem } from "./parts.js";
import { linkTo } from "./place.js";
import { Account, SignedIn } from "./sign-in.js";
import { Value } from "./value.js";

const JUDGES = linkTo({ page: "labels" });

function Judges(): JSX.Element {
  const { value, problem } = usePolling("", () => request<JudgeTally[]>("api/judges"), 30_000);
  return (
    <>
      <header class="top">
        <a href={linkTo({})}>‹ Runs</a>
        <h1>Label answers</h1>
        <Account />
      </header>
      <main class="home">
        <section class="runs">
          <p class="muted">
            Confirm or correct a judge's answers. Your labels change nothing in the runs, and{" "}
            <code>docket record --node</code> and <code>docket learn --from-runs</code> prefer them.
          </p>
          {value?.length ? (
            <table class="card">
              <thead>
                <tr>
                  <th>Judge</th>
                  <th>Workflow</th>
                  <th class="figure">Cases</th>
                  <th class="figure">Labelled</th>
                </tr>
              </thead>
              <tbody>
                {value.map(({ workflow, node, cases, labelled }) => (
                  <tr key={`${workflow}\n${node}`}>
                    <td>
                      <a href={linkTo({ page: "labels", workflow, node })}>{node}</a>
                    </td>
                    <td>{workflow}</td>
                    <td class="figure">{formatCount(cases)}</td>
                    <td class="figure">{formatCount(labelled)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          ) : (
            <p class="empty">{value ? "No judge has answered yet." : "Reading the runs…"}</p>
          )}
        </section>
      </main>
      <Problem problem={problem} />
    </>
  );
}

function Case({ session, step }: { session: LabelSession; step: Step }): JSX.Element {
  const { runId, address, state, confidence, learned } = step.of;
  const siblings = session.steps.filter(({ of }) => of === step.of);
  return (
    <main class="labelling-case">
      <section key={session.steps.indexOf(siblings[0] as Step)} class="card" aria-label="Case">
        <Value value={state} />
        <small>
          Confidence {confidence.toFixed(2)}
          {learned && ` · ${learned}`} · <a href={linkTo({ run: runId })}>{runId}</a> · {address}
        </small>
      </section>
      <section class="card" aria-label="Question">
        {siblings.length > 1 && (
          <nav class="actions">
            {siblings.map((it) => (
              <button
                key={it.id}
                type="button"
                aria-current={it === step}
                onClick={() => session.goTo(session.steps.indexOf(it))}
              >
                {it.id}
                {it.label !== undefined && `: ${nameOf(it.label)}`}
              </button>
            ))}
          </nav>
        )}
        <p class="asked">{step.question.instructions}</p>
        <LabelOptions key={session.index} step={step} onGive={(label) => session.give(label)} />
      </section>
    </main>
  );
}

function describeEnd({ isLoading, problem, cases, skipped }: LabelSession): string {
  if (isLoading) return "Reading the runs…";
  if (problem !== undefined) return "";
  if (cases === 0) return "This judge has not answered yet.";
  return skipped === 0
    ? "Every case is labelled."
    : `That was the last case. Reload the page for the ${plural(skipped, "case")} that you skipped.`;
}

interface Move {
  key: string;
  sign: string;
  name: string;
  isPossible: boolean;
  make(): void;
}

function movesOf(session: LabelSession): Move[] {
  const { index, step, canUndo } = session;
  const by = (steps: number) => () => session.goTo(session.index + steps);
  return [
    { key: "ArrowLeft", sign: "←", name: "Back", isPossible: index > 0, make: by(-1) },
    { key: "ArrowRight", sign: "→", name: "Skip", isPossible: step !== undefined, make: by(1) },
    { key: "Backspace", sign: "⌫", name: "Undo", isPossible: canUndo, make: () => session.undo() },
  ];
}

function useSession(judge: { workflow: string; node: string }): LabelSession {
  const [, setVersion] = useState(0);
  const [session] = useState(() => new LabelSession(judge, () => setVersion((it) => it + 1)));
  useLayoutEffect(() => session.goTo(0), []);
  useEffect(() => {
    const holdBack = (event: Event): void => void (session.isSaving && event.preventDefault());
    addEventListener("beforeunload", holdBack);
    return () => removeEventListener("beforeunload", holdBack);
  }, []);
  return session;
}

function Queue(judge: { workflow: string; node: string }): JSX.Element {
  const session = useSession(judge);
  const { step, steps, index, cases, labelled, problem } = session;
  const moves = movesOf(session);
  const previous = steps[index - 1];
  useKeys((key, { repeat, target }) => {
    const move = moves.find((it) => it.key === key);
    if (!move || target instanceof HTMLInputElement) return false;
    if (move.isPossible && !repeat) move.make();
    return true;
  });
  // A button that kept the focus after a click would take the next Enter.
  const dropFocus = ({ target, detail }: MouseEvent): void => {
    if (detail > 0) (target as Element).closest("button")?.blur();
  };
  return (
    <div class="labelling" onClickCapture={dropFocus}>
      <header class="top">
        <a href={JUDGES}>‹ Judges</a>
        <div class="heading">
          <h1>{judge.node}</h1>
          <small>{judge.workflow} · the least sure first</small>
        </div>
        <span role="status">
          {cases > 0 && `${formatCount(labelled)} of ${formatCount(cases)} labelled`}
        </span>
      </header>
      {step ? <Case session={session} step={step} /> : <p class="empty">{describeEnd(session)}</p>}
      <footer class="actions">
        {moves.map(({ sign, name, isPossible, make }) => (
          <button key={name} type="button" disabled={!isPossible} onClick={make}>
            <kbd>{sign}</kbd> {name}
          </button>
        ))}
        <small>
          <kbd>Enter</kbd> takes the marked label, <kbd>↑</kbd> <kbd>↓</kbd> move the mark.
        </small>
        {previous?.label !== undefined && (
          <small class="previous">Before this: {nameOf(previous.label)}</small>
        )}
      </footer>
      <Problem problem={problem} />
    </div>
  );
}

export function Labelling({
  workflow,
  node,
}: {
  workflow?: string;
  node?: string;
}): ComponentChildren {
  const session = useContext(SignedIn);
  if (!mayLabel(session)) {
    const why = session.keepsCorrections
      ? 'Labelling needs the permission "answer".'
      : "Labels are kept in a journal, which runs on Temporal do not have.";
    return <p class="empty">{why}</p>;
  }
  if (workflow === undefined || node === undefined) return <Judges />;
  return <Queue key={`${workflow}\n${node}`} workflow={workflow} node={node} />;
}

/** To one judge's page, or to the list of judges. Nothing for somebody who may not label. */
export function LabelLink({
  children,
  ...judge
}: {
  children: ComponentChildren;
  workflow?: string;
  node?: string;
}): ComponentChildren {
  const session = useContext(SignedIn);
  return mayLabel(session) && <a href={linkTo({ page: "labels", ...judge })}>{children}</a>;
}
