// The viewer's runs, from the local journal. An answer is handed to `docket resume` in a process of
// its own, because each run has its own folder, `.env` and host module.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { DocketError } from "../base/errors.js";
import { sameJson } from "../base/json.js";
import type { Journal, RunSummary } from "../journal/store.js";
import type { RunEvent } from "../protocol/events.js";
import { readLiveText } from "../viewer/live-text.js";
import type { RunSlice } from "../viewer/run-data.js";
import type { Decision, RunSource } from "../viewer/source.js";
import type { HostFlags } from "./host.js";
import { EXIT } from "./output.js";

const MAIN = fileURLToPath(new URL("main.js", import.meta.url));
const HOST_FLAGS = ["host", "config", "model", "judge", "workspace"] as const;
/** Linux takes no longer argument than 128 KB. */
const MAX_ARGUMENT_BYTES = 120_000;
const POLL_MS = 50;

function argumentOf(decision: Decision): string {
  if ("retry" in decision) return `--retry=${decision.address}`;
  const argument = `--answer=${decision.address}=${JSON.stringify(decision.value)}`;
  if (Buffer.byteLength(argument) <= MAX_ARGUMENT_BYTES) return argument;
  throw new DocketError("invalid_answer", "The viewer takes answers of up to 120 KB.");
}

/** Whether the event shows that the run has taken the decision. */
function confirms(event: RunEvent, decision: Decision): boolean {
  if (event.address !== decision.address) return false;
  if ("retry" in decision) return event.type === "call.start";
  const reply = event.type === "call.end" && event.status === "complete" && event.reply;
  return reply && "value" in reply && sameJson(reply.value, decision.value);
}

export class JournalSource implements RunSource {
  readonly #resumes = new Map<string, ChildProcess>();

  constructor(
    private readonly journal: Journal,
    private readonly flags: HostFlags,
  ) {}

  async list(): Promise<RunSummary[]> {
    return this.journal.list();
  }

  async read(runId: string, cursor: number): Promise<RunSlice> {
    // The status first: one that says the run has ended must not get ahead of the events.
    const { status } = this.journal.summary(runId);
    const header = this.journal.reader(runId).header();
    const liveText =
      status === "running" ? await readLiveText(this.journal.directory, runId) : undefined;
    return { header, status, liveText, ...this.journal.eventsAfter(runId, cursor) };
  }

  async answer(decision: Decision): Promise<void> {
    const { runId } = decision;
    // One process at a time holds a run, so a second answer waits for the first one's to end.
    while (this.#resumes.has(runId)) await sleep(POLL_MS);
    let { cursor } = this.journal.eventsAfter(runId, 0);
    const ended = this.#resume(runId, argumentOf(decision));
    for (;;) {
      const refusal = await Promise.race([ended, sleep(POLL_MS)]);
      const news = this.journal.eventsAfter(runId, cursor);
      if (refusal?.code !== "invalid_answer" && news.events.some((it) => confirms(it, decision)))
        return;
      if (refusal) throw refusal;
      cursor = news.cursor;
    }
  }

  /** Cancels the runs that are going on, as Ctrl-C would. They can be resumed. */
  async close(): Promise<void> {
    const children = [...this.#resumes.values()];
    for (const child of children) child.kill("SIGINT");
    await Promise.all(children.map((child) => once(child, "exit")));
  }

  /** Gives, when the process has ended, the error to report if the decision was not taken. */
  async #resume(runId: string, decided: string): Promise<DocketError> {
    const given = HOST_FLAGS.filter((name) => this.flags[name] !== undefined);
    const flags = given.map((name) => `--${name}=${this.flags[name]}`);
    const child = spawn(
      process.execPath,
      [MAIN, "resume", "--quiet", decided, ...flags, "--", runId],
      {
        env: { ...process.env, DOCKET_HOME: this.journal.directory },
        stdio: ["ignore", "ignore", "pipe"],
        // Out of the terminal's reach, or it would get Ctrl-C twice and not store its ending.
        detached: true,
      },
    );
    this.#resumes.set(runId, child);
    let said = "";
    child.stderr.setEncoding("utf8").on("data", (chunk) => {
      said = (said + chunk).slice(-20_000);
    });
    const [exitCode] = await once(child, "close").finally(() => this.#resumes.delete(runId));
    const message =
      said
        .split(/^error: /m)
        .at(-1)
        ?.trim() || "The run could not be resumed.";
    return new DocketError(exitCode === EXIT.invalid ? "invalid_answer" : "resume_failed", message);
  }
}
