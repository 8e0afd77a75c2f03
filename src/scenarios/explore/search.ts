// The search: it makes runs, keeps those that show something new, and varies the ones that it kept.
import { isObject, type JsonObject } from "../../base/json.js";
import { Random } from "../../base/random.js";
import type { ScriptedReply } from "../../generated/scenarios.js";
import type { Call } from "../../protocol/calls.js";
import type { Target } from "../coverage.js";
import { runScenario } from "../run-scenario.js";
import type { Scenario } from "../scenario-file.js";
import { Chooser } from "./chooser.js";
import { faultsIn, guessedIn } from "./faults.js";
import { featuresOf } from "./features.js";
import { INJECTED_FAILURE, makeReply, suits, varyReply } from "./replies.js";
import { sizeOf } from "./shrink.js";
import type { Subject } from "./subject.js";
import { runTrial, type Trial } from "./trial.js";
import { makeValue, varyValue } from "./values.js";

/** The search may take this many steps for each run that it is allowed, on average. */
const STEPS_PER_RUN = 150;
/** Each costs seconds, so the search ends at this many. */
const MOST_TIMEOUTS = 2;
const MOST_PATHS = 300;
/** A run of more steps is slow to vary, and so is kept only for what no shorter one shows. */
const LONG = 200;

interface Kept {
  trial: Trial;
  size: number;
}

export class Search {
  runs = 0;
  /** The smallest run that shows each fault, by the fault's id. */
  readonly faults = new Map<string, Kept>();
  /** For each target, the best run that reaches it and breaks no rule. */
  readonly targets = new Map<Target, Kept>();
  /** The tools whose results were guessed, each with the label of a node that calls it. */
  readonly guessed = new Map<string, string>();
  /** The labels of nodes for which no fitting reply was found. */
  readonly unanswered = new Set<string>();
  brokenOff = 0;
  timeouts = 0;
  #steps = 0;
  readonly #random: Random;
  readonly #features = new Map<string, { hits: number; trial: Trial }>();
  /** A run for each set of targets. Rules are often broken by a new mix of known targets. */
  readonly #paths = new Map<string, Trial>();

  constructor(
    private readonly subject: Subject,
    seed: number,
  ) {
    this.#random = new Random(seed);
  }

  /** Makes no run if no input is found that the workflow takes. */
  async run(scenarios: Scenario[], runs: number): Promise<void> {
    for (const scenario of scenarios.slice(0, runs)) await this.#startFrom(scenario);
    let refused = 0;
    while (this.runs < runs && this.#steps < runs * STEPS_PER_RUN) {
      if (this.timeouts >= MOST_TIMEOUTS) break;
      const parent = this.#pickParent();
      const trial = await (parent ? this.#vary(parent) : this.#make());
      if (!trial) refused++;
      if (refused > 20 + 10 * this.runs) break;
    }
  }

  #pickParent(): Trial | undefined {
    const random = this.#random;
    if (this.#features.size === 0 || random.chance(this.runs < 100 ? 0.8 : 0.15)) return undefined;
    if (this.#paths.size > 0 && random.chance(0.35)) return random.pick([...this.#paths.values()]);
    // The rarest of a few, so that hard-won ground gets most of the runs.
    const features = [...this.#features.values()];
    const few = Array.from({ length: 5 }, () => random.pick(features));
    return few.reduce((a, b) => (b.hits < a.hits ? b : a)).trial;
  }

  async #startFrom(scenario: Scenario): Promise<void> {
    const given = new Map<string, ScriptedReply>();
    for (const event of (await runScenario(this.subject.workflow, scenario)).events) {
      if (event.type !== "call.end") continue;
      // A scenario's own error might have a code that reads as the workflow's fault.
      if (event.status === "failed") given.set(event.address, INJECTED_FAILURE);
      if (event.status !== "complete") continue;
      const {
        model: _model,
        usage: _usage,
        memo: _memo,
        ...content
      } = event.reply as ScriptedReply;
      given.set(event.address, content);
    }
    await this.#try(this.#newChooser(), scenario.input, (call) => {
      const reply = given.get(call.address);
      return reply && suits(reply, call, this.subject) ? reply : undefined;
    });
  }

  async #make(): Promise<Trial | undefined> {
    const chooser = this.#newChooser();
    const input = makeValue(this.subject.inputSchema, "input", chooser);
    return isObject(input) ? this.#try(chooser, input, () => undefined) : undefined;
  }

  #vary(parent: Trial): Promise<Trial | undefined> {
    const { subject } = this;
    const random = this.#random;
    const chooser = this.#newChooser();
    let { input } = parent;
    const changed = new Set<string>();
    for (let count = random.pick([1, 1, 1, 2, 2, 4]); count > 0; count--) {
      if (parent.calls.length > 0 && random.chance(0.7)) {
        const { address, node } = random.pick(parent.calls);
        changed.add(random.chance(0.2) ? node : address);
      } else {
        chooser.see(input);
        input = varyValue(subject.inputSchema, input, "input", chooser) as JsonObject;
      }
    }
    return this.#try(chooser, input, (call) => {
      const reply = parent.replies.get(call.address);
      if (!reply || !suits(reply, call, subject)) return undefined;
      const isChanged = changed.has(call.address) || changed.has(call.node);
      return isChanged ? varyReply(reply, call, subject, chooser) : reply;
    });
  }

  #newChooser(): Chooser {
    return new Chooser(this.#random, this.subject.vocabulary);
  }

  /** A call for which `given` has no reply gets a new one. */
  async #try(
    chooser: Chooser,
    input: JsonObject,
    given: (call: Call) => ScriptedReply | undefined,
  ): Promise<Trial | undefined> {
    const { subject } = this;
    const latest = new Map<string, ScriptedReply>();

    function repeated(call: Call): ScriptedReply | undefined {
      const reply = latest.get(`${call.kind} ${call.node}`);
      const repeats = reply && !reply.toolCalls && chooser.random.chance(chooser.leanings.repeat);
      return repeats && suits(reply, call, subject) ? reply : undefined;
    }

    chooser.see(input);
    const trial = await runTrial(subject, input, (call) => {
      chooser.see("state" in call.request ? call.request.state : undefined);
      const reply = given(call) ?? repeated(call) ?? makeReply(call, subject, chooser);
      if (!reply) return undefined;
      latest.set(`${call.kind} ${call.node}`, reply);
      chooser.see(reply.value, subject.keyOf(call));
      return reply;
    });
    if (trial) this.#learnFrom(trial);
    return trial;
  }

  #learnFrom(trial: Trial): void {
    const { subject } = this;
    this.runs++;
    this.#steps += trial.steps;
    if (ranOutOfTime(trial)) this.timeouts++;
    for (const { node, request } of guessedIn(trial, subject)) {
      if (!this.guessed.has(request.tool)) this.guessed.set(request.tool, node);
    }
    for (const feature of featuresOf(trial)) this.#noteFeature(feature, trial);
    if (trial.brokenOff?.cause === "no-reply") this.unanswered.add(trial.brokenOff.call.node);
    if (trial.brokenOff?.cause === "length") this.brokenOff++;
    if (trial.brokenOff) return;

    const path = [...trial.reached].map(({ id }) => id).join();
    const hasRoom = this.#paths.size < MOST_PATHS || this.#paths.has(path);
    if (hasRoom && trial.steps < LONG) this.#paths.set(path, trial);
    const size = sizeOf(trial);
    const faults = faultsIn(trial, subject);
    // A run that shows only one fault shows it best, and one with none makes the best scenario.
    const ranked = { trial, size: size + faults.length * 1e9 };
    for (const { id } of faults) keepSmaller(this.faults, id, ranked);
    if (trial.breaches.length > 0) return;
    for (const target of trial.reached) keepSmaller(this.targets, target, ranked);
  }

  #noteFeature(feature: string, trial: Trial): void {
    const known = this.#features.get(feature);
    if (!known) {
      this.#features.set(feature, { hits: 1, trial });
      return;
    }
    known.hits++;
    // Drifting to other runs with the feature keeps the search from circling around one.
    const drifts = trial.steps < LONG && this.#random.chance(0.1);
    if (drifts || trial.steps < known.trial.steps) known.trial = trial;
  }
}

export const ranOutOfTime = ({ events }: Trial): boolean =>
  events.some(
    (event) => event.type === "node.end" && /^code_(timeout|memory)$/.test(event.error?.code ?? ""),
  );

function keepSmaller<Key>(kept: Map<Key, Kept>, key: Key, candidate: Kept): void {
  if (candidate.size < (kept.get(key)?.size ?? Number.POSITIVE_INFINITY)) kept.set(key, candidate);
}
