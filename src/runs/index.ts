// `docket/runs`. Every export here is a promise to users: see docs/reference/compatibility.md.
import { journalOf, type Store } from "../journal/store.js";
import type { Host } from "../protocol/host.js";
import { hostResponder } from "../runtime/host-responder.js";
import { checkMaxLiveRuns } from "./errors.js";
import type { HostedRun, OpenResponder } from "./live-runs.js";
import { LocalRuns } from "./local-runs.js";
import type { Runs } from "./runs.js";

export { AlreadyAnswered } from "./errors.js";
export type { FollowedEvent, RunDetails, RunStop, Runs, StartOptions } from "./runs.js";

type ClosableHost = Host & { close?(): unknown };

export interface RunsOptions {
  /** The service does not close it. */
  store: Store;
  /** One for all runs, or a function that opens one each time a run starts or goes on. That one is closed. */
  host?: Host | ((run: HostedRun) => ClosableHost | Promise<ClosableHost>);
  /** How many runs may be live at once. A waiting run does not count. Default: 5,000. */
  maxLiveRuns?: number;
  /** Told when a stored run cannot go on, as when the host lacks its tool. Default: a process warning. */
  onError?(error: unknown, runId?: string): void;
}

/** Opens the run service. It goes on with the due and interrupted runs that any service has run. */
export async function openRuns(options: RunsOptions): Promise<Runs> {
  const { store, host = {}, maxLiveRuns, onError } = options ?? {};
  checkMaxLiveRuns(maxLiveRuns);
  const open: OpenResponder = async (run) => {
    if (typeof host !== "function") return { responder: hostResponder(host) };
    const opened = await host(run);
    return { responder: hostResponder(opened), close: () => opened.close?.() };
  };
  return new LocalRuns(journalOf(store), { open, recovery: "own", maxLiveRuns, onError });
}
