// The journal's promise as a property of random workflows, with failures, timeouts, questions,
// deploys, cancels and kills. The oracle is the log that the tools keep.
//
//   WORKFLOWS=10000 FIRST_SEED=0 npx vitest run test/runtime/promise
//
// ON_DISK=1 uses a real store, which takes several times as long.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { load, openStore, resume, run } from "../../../src/index.js";
import { NODE_KINDS } from "../../../src/language/kinds.js";
import { folder } from "../../support/cli.js";
import { document } from "../../support/workflows.js";
import { MemoryJournal } from "./memory-journal.js";
import { randomFrom } from "./random.js";
import { KINDS, randomSteps, STALLS } from "./workflows.js";
import { decide, hostOf, SIDE_EFFECTS } from "./world.js";

const WORKFLOWS = Number(process.env.WORKFLOWS ?? 25);
const FIRST_SEED = Number(process.env.FIRST_SEED ?? 0);
const BATCH = 250;
const AIDE = "---\nname: aide\ndescription: Helps.\ntools: [pay]\n---\nHelp.";

/** The code nodes whose timeout the journal holds. */
let stalled = [];

// Stands in for the sandbox. Code stalls only until the journal holds that, so a second try differs.
vi.mock("../../../src/sandbox/code.js", () => ({
  async runCode({ code }, cancellation) {
    await setImmediate();
    cancellation.throwIfCancelled();
    if (code.includes("throw")) return { error: { code: "code_error", message: "No." } };
    const stalls =
      code.includes(STALLS) && !stalled.some(({ label }) => code.includes(` ${label}"`));
    return stalls ? { error: { code: "code_timeout", message: "Too slow" } } : { value: 1 };
  },
}));

const endsOf = (events, statuses) =>
  new Set(
    events
      .filter(({ type, status }) => type === "call.end" && statuses.includes(status))
      .map(({ address }) => address),
  );

const essenceOf = ({ status, output, error, escalation }) => ({
  status,
  output,
  error,
  escalation,
});

/** One run of a workflow, through all its stops, and what its tools saw. */
class Life {
  /** By address: how often a side effect began, and how often a person asked for it again. */
  made = new Map();
  ordered = new Map();
  problems = [];
  kills = 0;
  walks = 0;
  events = [];

  constructor(seed, workflow, store, name) {
    Object.assign(this, { seed, workflow, store, runId: `${seed}-${name}` });
    this.random = randomFrom(this.runId);
  }

  order(address) {
    this.ordered.set(address, (this.ordered.get(address) ?? 0) + 1);
  }

  /**
   * Starts or resumes the run. `mishap` strikes at the `at`th event or call. A kill keeps what is on
   * disk at that moment, under a new id, and whatever the old process still does never happened.
   */
  async walk(decisions = {}, { mishap, at } = {}) {
    const { seed, store, runId } = this;
    const controller = new AbortController();
    const replied = endsOf(this.events, ["complete"]);
    let moments = 0;
    let onDisk;
    const tick = () => {
      if (moments++ !== at) return;
      if (mishap === "kill") onDisk = store.read(runId);
      controller.abort();
    };
    const host = hostOf(seed, this.random, this.walks, (name, address) => {
      if (onDisk) return;
      if (replied.has(address)) this.problems.push(`${address} had a reply, and was made again`);
      if (SIDE_EFFECTS.includes(name)) {
        this.made.set(address, (this.made.get(address) ?? 0) + 1);
        if (this.made.get(address) > 1 + (this.ordered.get(address) ?? 0))
          this.problems.push(`${address} was made again unasked`);
      }
      tick();
    });
    stalled = this.events.filter(({ error }) => error?.code === "code_timeout");
    const onEvent = ({ type }) => type !== "run.end" && tick();
    const options = { host, store, signal: controller.signal, onEvent };
    const result = await (this.walks++ === 0
      ? run(this.workflow, {}, { ...options, runId })
      : resume(runId, { ...options, ...decisions }));
    const { events, ...header } = onDisk ?? store.read(runId);
    this.events = events;
    if (!onDisk) return this.checkReported(result);
    this.runId = `${runId}+`;
    this.kills++;
    store.create({ ...header, runId: this.runId }, ...events).close();
    return { status: "killed" };
  }

  checkReported(result) {
    const ended = endsOf(this.events, ["complete", "failed"]);
    const asked = new Set(result.questions?.map(({ address }) => address));
    for (const address of this.made.keys()) {
      if (!ended.has(address) && !asked.has(address))
        this.problems.push(`${address} began, and the ${result.status} run does not report it`);
    }
    if (result.usage.toolCalls < this.made.size) this.problems.push("usage leaves out a call");
    return result;
  }

  /** Settles one or more of the questions, but lets any with a deadline expire. */
  decisionsOn(open = []) {
    const { chance, pick } = this.random;
    const questions = open.filter(({ dueAt }) => dueAt === undefined);
    const first = pick(questions);
    const decisions = { answers: {}, retry: [] };
    for (const question of questions.filter((one) => one === first || chance(0.6))) {
      const { answer, retry } = decide(this.seed, question, this.random);
      if (retry) {
        decisions.retry.push(question.address);
        this.order(question.address);
      } else decisions.answers[question.address] = answer;
    }
    return decisions;
  }

  async toEnd(mishaps) {
    const { below, pick } = this.random;
    let result = { status: "killed" };
    for (let left = mishaps; ["killed", "cancelled", "waiting"].includes(result.status); left--) {
      if (this.walks === 500) throw new Error("The run does not come to an end.");
      const at = below(this.events.length + pick([10, 30, 90]));
      const trouble = left > 0 ? { mishap: pick(["kill", "kill", "kill", "cancel"]), at } : {};
      result = await this.walk(this.decisionsOn(result.questions), trouble);
    }
    return result;
  }
}

async function checkPromise(seed, store, file) {
  const steps = randomSteps(randomFrom(seed));
  writeFileSync(file, JSON.stringify(document(steps, { agents: ["aide.md"] })));
  const workflow = await load(file);
  const [calm, troubled] = ["calm", "troubled"].map(
    (name) => new Life(seed, workflow, store, name),
  );
  const expected = await calm.toEnd(0);
  const result = await troubled.toEnd(4);
  if (result.error) {
    // To resume a run that failed asks again for the call whose error it showed, and for no other.
    troubled.order(result.error.address);
    await troubled.walk();
  }
  const where = `FIRST_SEED=${seed}: ${JSON.stringify(steps)}`;
  expect([...calm.problems, ...troubled.problems], where).toEqual([]);
  expect(result.error?.code ?? "", where).not.toMatch(/replay_mismatch|internal_error/);
  expect(result.questions, where).toBeUndefined();
  expect(essenceOf(result), where).toEqual(essenceOf(expected));
  return troubled;
}

test("the random workflows have every kind of node", () => {
  expect(Object.keys(KINDS).sort()).toEqual(NODE_KINDS.toSorted());
});

const batches = Array.from({ length: Math.ceil(WORKFLOWS / BATCH) }, (_, index) => [
  FIRST_SEED + index * BATCH,
  FIRST_SEED + Math.min((index + 1) * BATCH, WORKFLOWS) - 1,
]);

test.each(batches)(
  "no side effect repeats unasked or goes unreported, and kills change no ending: seeds %i to %i",
  async (first, last) => {
    const directory = folder({ "aide.md": AIDE });
    const onDisk = process.env.ON_DISK && openStore(join(directory, "store"));
    onTestFinished(() => onDisk?.close());
    const totals = { walks: 0, kills: 0, sideEffects: 0 };
    for (let seed = first; seed <= last; seed++) {
      const store = onDisk ?? new MemoryJournal(directory);
      const { walks, kills, made } = await checkPromise(seed, store, join(directory, "flow.json"));
      totals.walks += walks;
      totals.kills += kills;
      totals.sideEffects += made.size;
    }
    if (process.env.WORKFLOWS) console.log(`Seeds ${first} to ${last}:`, totals);
    if (last - first > 10) expect(Math.min(totals.kills, totals.sideEffects)).toBeGreaterThan(0);
  },
  3_600_000,
);
