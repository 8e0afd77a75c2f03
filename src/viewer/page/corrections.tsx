// Confirming or correcting an answer in the details of a judge's call.
import type { JSX } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { messageOf } from "../../base/errors.js";
import type { Correction } from "../../protocol/judgements.js";
import { request, withQuery } from "./api.js";
import { type Label, mayLabel, nameOf, type Option, storeLabel } from "./labels.js";
import { formatMoment } from "./parts.js";
import { SignedIn } from "./sign-in.js";

export interface CallCorrections {
  all: Correction[];
  /** Absent if this person may only look. */
  store?(question: string, label: Label | null): Promise<void>;
}

/** Undefined until they are loaded, and on a page that has no journal behind it. */
export function useCorrections(runId: string, address: string): CallCorrections | undefined {
  const session = useContext(SignedIn);
  const [all, setAll] = useState<Correction[]>();
  async function load(): Promise<void> {
    setAll(await request<Correction[]>(withQuery("api/corrections", { id: runId })));
  }
  useEffect(() => {
    // The run's own polling reports a server that does not answer.
    if (session.keepsCorrections) load().catch(() => {});
  }, [runId]);
  const store: CallCorrections["store"] = (question, label) =>
    storeLabel({ runId, address }, question, label).then(load);
  return (
    all && {
      all: all.filter((correction) => correction.address === address),
      store: mayLabel(session) ? store : undefined,
    }
  );
}

interface Props {
  id: string;
  options: Option[];
  corrections: CallCorrections;
}

function describe({ label, by, time }: Correction, { label: judged }: Option): string {
  const what = label === judged ? "Confirmed" : `Corrected to ${nameOf(label)}`;
  return `${what}${by === undefined ? "" : ` by ${by}`}, ${formatMoment(time)}`;
}

export function Correcting({ id, options, corrections: { all, store } }: Props): JSX.Element {
  const [problem, setProblem] = useState<string>();
  const correction = all.find(({ question }) => question === id);
  const chosen = options.find((option) => option.chosen) as Option;
  function give(label: Label | null): void {
    store?.(id, label).then(
      () => setProblem(undefined),
      (error) => setProblem(messageOf(error)),
    );
  }
  return (
    <>
      {correction && (
        <p class={`notice ${correction.label === chosen.label ? "complete" : "rejected"}`}>
          {describe(correction, chosen)}
        </p>
      )}
      {store && (
        <div class="actions correcting">
          {correction?.label !== chosen.label && (
            <button type="button" onClick={() => give(chosen.label)}>
              Confirm
            </button>
          )}
          <select
            aria-label={`Correct ${id}`}
            value={
              correction?.label === chosen.label
                ? -1
                : options.findIndex(({ label }) => label === correction?.label)
            }
            onChange={(event) => give(options[Number(event.currentTarget.value)]?.label ?? null)}
          >
            <option value={-1} disabled>
              Correct to…
            </option>
            {options.map(
              (option, index) =>
                !option.chosen && (
                  <option key={option.name} value={index}>
                    {option.name}
                  </option>
                ),
            )}
          </select>
          {correction && (
            <button type="button" class="link" onClick={() => give(null)}>
              Remove the label
            </button>
          )}
        </div>
      )}
      {problem && (
        <p class="notice failed" role="alert">
          {problem}
        </p>
      )}
    </>
  );
}
