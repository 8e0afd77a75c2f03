// Turns runs into scenarios that a person can read, and that `docket test` runs as they are.
import { type Json, mapValues, sameJson, toJson } from "../../base/json.js";
import { listOf } from "../../base/wording.js";
import type { Expectation, ScriptedReply, WrittenScenario } from "../../generated/scenarios.js";
import type { Call } from "../../protocol/calls.js";
import type { Target } from "../coverage.js";
import { expectationOf } from "../run-scenario.js";
import type { Replies } from "../scenario-file.js";
import { replyKeys } from "../script.js";
import type { Fault } from "./faults.js";
import { NO_ANSWER } from "./replies.js";
import type { Subject } from "./subject.js";
import type { Trial } from "./trial.js";

/** The key that names a call best: its node's label, or else its tool's or delegate's name. */
function shortKey(call: Call): string {
  const keys = replyKeys(call);
  return keys.includes(call.node) ? call.node : (keys.at(-1) as string);
}

/** By label where that gives each call its own reply, and otherwise by address. */
function repliesOf({ calls, replies }: Trial): Replies {
  const replyAt = (address: string): ScriptedReply => replies.get(address) as ScriptedReply;
  const entries = [...new Set(calls.map(shortKey))].flatMap((key): [string, Replies[string]][] => {
    const addresses = calls.filter((call) => shortKey(call) === key).map(({ address }) => address);
    const given = addresses.map(replyAt);
    const byAddress = addresses.filter((address) => replyAt(address) !== NO_ANSWER);
    const first = given[0] as ScriptedReply;
    const isPlain = byAddress.length === addresses.length;
    if (isPlain && given.every((reply) => sameJson(reply as Json, first as Json)))
      return [[key, first]];
    // A list gives out one reply for each attempt, and a failed call may be tried again.
    if (isPlain && given.every(({ error }) => error === undefined)) return [[key, given]];
    return byAddress.map((address) => [address, replyAt(address)]);
  });
  return Object.fromEntries(entries);
}

function scenarioOf(
  trial: Trial,
  subject: Subject,
  name: string,
  expect: Expectation,
): WrittenScenario {
  const unlessEmpty = (object: object) => (Object.keys(object).length > 0 ? object : undefined);
  const budget = unlessEmpty(mapValues({ ...subject.budget }, () => null));
  const [input, replies] = [trial.input, repliesOf(trial)].map(unlessEmpty);
  return toJson({ name, input, budget, replies, expect }) as unknown as WrittenScenario;
}

/** It fails until the fault is mended. */
export function failingScenario(trial: Trial, fault: Fault, subject: Subject): WrittenScenario {
  const name = fault.rule
    ? `breaks the rule: ${fault.rule.name}`
    : `fails with ${fault.code} at ${fault.name || "the end"}`;
  return scenarioOf(trial, subject, name, {
    status: fault.rule ? trial.result.status : "complete",
  });
}

/** By the end of a target's id, with those that say the most about a run first. */
const DEEDS: [RegExp, string][] = [
  [/^exhausted$/, "runs out of reviews"],
  [/^branch (.*)$/s, "takes $1"],
  [/^expired$/, "expires"],
  [/^(approved|refused)$/, "has a call $1"],
  [/^check \d+ false$/, "fails a check"],
  [/^when true$/, "runs"],
  [/^until false$/, "goes round again"],
  [/^(accepted|rejected|answered)$/, "is $1"],
  [/^when false$/, "is skipped"],
  [/^check \d+ true$/, "passes a check"],
  [/^until true$/, "ends"],
  [/^.*$/s, "runs"],
];

function nameFor(targets: Target[]): string {
  const deeds = targets.map(({ id, label }) => {
    const what = id.slice(id.indexOf(`/${label} `) + label.length + 2);
    const rank = DEEDS.findIndex(([pattern]) => pattern.test(what));
    return { rank, text: `${label} ${what.replace(...(DEEDS[rank] as [RegExp, string]))}` };
  });
  const texts = deeds.sort((a, b) => a.rank - b.rank).map(({ text }) => text);
  return listOf([...new Set(texts)].slice(0, 3), "and");
}

/** `targets` are what it adds to the scenarios before it. */
export function coveringScenario(
  trial: Trial,
  targets: Target[],
  subject: Subject,
): WrittenScenario {
  const { usage: _, ...expect } = expectationOf(trial.result);
  return scenarioOf(trial, subject, nameFor(targets), expect);
}

/** Gives a number to any name that is taken. */
export function makeNamesUnique(scenarios: WrittenScenario[]): void {
  const counts = new Map<string | number, number>();
  for (const scenario of scenarios) {
    const count = (counts.get(scenario.name) ?? 0) + 1;
    counts.set(scenario.name, count);
    if (count > 1) scenario.name = `${scenario.name} (${count})`;
  }
}
