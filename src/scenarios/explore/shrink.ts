// Makes a run as small and as readable as it can be while it still shows the same thing.
import { isFileReference } from "../../base/file-reference.js";
import { isObject, type Json, type JsonObject, mapText } from "../../base/json.js";
import { Random } from "../../base/random.js";
import type { ScriptedReply } from "../../generated/scenarios.js";
import { indexIn, lastStep, type Series, withIndex } from "../../protocol/addresses.js";
import type { Call } from "../../protocol/calls.js";
import type { JudgeReply } from "../../protocol/host.js";
import { answersIn } from "../../protocol/judgements.js";
import { plainReply } from "./answers.js";
import { Chooser } from "./chooser.js";
import { makeReply, suits } from "./replies.js";
import type { Subject } from "./subject.js";
import { type Choices, runTrial, type Trial } from "./trial.js";

/** For one run, in steps. */
const EFFORT = 12_000;

/** The text that is easiest to read under this key, such as `some source id`. */
const plainText = (key: string): string =>
  `some ${key.replace(/(?<=[a-z])(?=[A-Z])|[-_]/g, " ").toLowerCase()}`;

/** For texts under several keys that must stay equal. */
const SHARED_TEXT = "some text";

function sizeOfValue(value: Json | undefined, key: string): number {
  if (typeof value === "string") {
    if (value === plainText(key)) return 1;
    return value === SHARED_TEXT ? 2 : 3 + Buffer.byteLength(value);
  }
  if (typeof value === "number") {
    return 1 + Math.log2(1 + Math.abs(value)) + (Number.isInteger(value) && value >= 0 ? 0 : 3);
  }
  if (typeof value !== "object" || value === null) return 1;
  const parts = Array.isArray(value)
    ? value.map((item) => sizeOfValue(item, key))
    : Object.entries(value).map(([name, inner]) => sizeOfValue(inner, name));
  return parts.reduce((total, size) => total + size + 4, 1);
}

/** Lower is smaller and easier to read. Shrinking ends because each step must lower it. */
export function sizeOf({ input, replies }: Choices): number {
  const sizes = [...replies.values()].map((reply) =>
    reply.value === undefined
      ? 80 + sizeOfValue(reply as Json, "")
      : 40 + sizeOfValue(reply.value, "text"),
  );
  return sizes.reduce((total, size) => total + size, sizeOfValue(input, ""));
}

/** From far to near, so that repeating it finds the edge of what still shows the same thing. */
function* towardsZero(whole: number): Generator<number> {
  for (let step = whole; step !== 0; step = Math.trunc(step / 2)) yield whole - step;
}

/** A simpler value, and how the list or the text that was changed in it could be changed elsewhere. */
interface Simpler {
  value: Json;
  /** Items were taken from a list of this length, so the replies for them should go too. */
  removed?: { length: number; from: number; count: number };
  /** A text was replaced, which others may have to go on matching. */
  replaced?: [string, string];
}

function* simplerLists(list: Json[], key: string): Generator<Simpler> {
  const { length } = list;
  for (let count = length; count > 0; count = Math.floor(count / 2)) {
    const starts =
      length > 8 ? [length - count, 0] : [...list.keys()].filter((at) => at % count === 0);
    for (const from of starts) {
      yield { value: list.toSpliced(from, count), removed: { length, from, count } };
    }
  }
  for (const [index, item] of list.entries()) {
    for (const inner of simplerValues(item, key)) {
      yield { ...inner, value: list.with(index, inner.value) };
    }
  }
}

function* simplerValues(value: Json, key: string): Generator<Simpler> {
  if (typeof value === "string") {
    if (value === plainText(key)) return;
    yield { value: plainText(key) };
    if (value === SHARED_TEXT) return;
    yield { value: SHARED_TEXT, replaced: [value, SHARED_TEXT] };
    const characters = [...value];
    for (const length of towardsZero(characters.length)) {
      yield { value: characters.slice(0, length).join("") };
    }
  } else if (typeof value === "number") {
    const near = Number.isInteger(value) ? [] : [Math.floor(value), Math.ceil(value)];
    for (const number of [...near, ...towardsZero(Math.trunc(value))]) yield { value: number || 0 };
  } else if (Array.isArray(value)) {
    yield* simplerLists(value, key);
  } else if (isObject(value) && !isFileReference(value)) {
    for (const [name, member] of Object.entries(value)) {
      const { [name]: _, ...others } = value;
      yield { value: others };
      for (const inner of simplerValues(member, name)) {
        yield { ...inner, value: { ...value, [name]: inner.value } };
      }
    }
  }
}

function replaceText(value: Json, [before, after]: [string, string]): Json {
  return mapText(value, (text) => (text === before ? after : text));
}

/** Without some of the items, rounds or turns of a series, and with the later ones moved up. */
function withoutParts(replies: Choices["replies"], series: Series, from: number, count: number) {
  const kept = [...replies].flatMap(([address, reply]): [string, ScriptedReply][] => {
    const index = indexIn(address, series);
    if (index === undefined || index < from) return [[address, reply]];
    return index < from + count ? [] : [[withIndex(address, series, index - count), reply]];
  });
  return new Map(kept);
}

/** The change alone, and then together with what it entails elsewhere. */
function* entailed(choices: Choices, { removed, replaced }: Simpler, trial: Trial) {
  yield choices;
  if (replaced) {
    const replies = [...choices.replies].map(([address, reply]): [string, ScriptedReply] => [
      address,
      reply.value === undefined ? reply : { value: replaceText(reply.value, replaced) },
    ]);
    yield { input: replaceText(choices.input, replaced) as JsonObject, replies: new Map(replies) };
  }
  if (!removed) return;
  let { replies } = choices;
  for (const event of trial.events) {
    if (event.type !== "map.start" || event.count !== removed.length) continue;
    const series = { owner: event.address };
    replies = withoutParts(replies, series, removed.from, removed.count);
  }
  if (replies !== choices.replies) yield { ...choices, replies };
}

/** Without one round of a loop or a review, or one turn of an agent. */
function* fewerRounds({ input, replies, events, calls }: Trial): Generator<Choices> {
  for (const event of events) {
    if (event.type !== "loop.round" && event.type !== "review") continue;
    const fewer = ([undefined, "review", "turn"] as const).reduce(
      (left, part) => withoutParts(left, { owner: event.address, part }, event.round, 1),
      replies,
    );
    yield { input, replies: fewer };
  }
  for (const { address } of calls) {
    const step = lastStep(address);
    if (step.kind !== "turn" || !replies.get(address)?.toolCalls) continue;
    const series = { owner: step.owner, part: "turn" } as const;
    yield { input, replies: withoutParts(replies, series, step.index, 1) };
  }
}

function* simplerChoices(trial: Trial): Generator<Choices> {
  const { input, replies, calls } = trial;
  yield* fewerRounds(trial);
  for (const simpler of simplerValues(input, "")) {
    yield* entailed({ input: simpler.value as JsonObject, replies }, simpler, trial);
  }
  for (const call of calls) {
    const reply = replies.get(call.address) as ScriptedReply;
    const instead = (other: ScriptedReply) => ({
      input,
      replies: new Map(replies).set(call.address, other),
    });
    if (call.kind === "judge" && reply.answers) {
      yield instead(plainReply(answersIn(call.request.questions, reply as JudgeReply) ?? {}));
    } else if (reply.value === undefined) {
      // It gets a new reply.
      yield instead({});
    } else if (call.kind !== "judge") {
      for (const simpler of simplerValues(reply.value, "text")) {
        yield* entailed(instead({ value: simpler.value }), simpler, trial);
      }
    }
  }
}

/** `shows` must hold for `start`, and holds for the run that this gives. */
export async function shrink(
  start: Trial,
  subject: Subject,
  shows: (trial: Trial) => boolean,
): Promise<Trial> {
  const chooser = new Chooser(new Random(0), subject.vocabulary);
  Object.assign(chooser.leanings, { oneText: SHARED_TEXT, absent: 1, failure: 0 });
  let best = start;
  let effort = 0;

  async function improves({ input, replies }: Choices): Promise<boolean> {
    const trial = await runTrial(subject, input, (call: Call) => {
      const reply = replies.get(call.address);
      return reply && suits(reply, call, subject) ? reply : makeReply(call, subject, chooser);
    });
    effort += trial?.steps || 1;
    if (!trial || trial.brokenOff || sizeOf(trial) >= sizeOf(best) || !shows(trial)) return false;
    best = trial;
    return true;
  }

  // After a success the candidates are listed anew, and those before it are not tried again until
  // the next pass.
  for (let improved = true; improved; ) {
    improved = false;
    let position = 0;
    let candidates = simplerChoices(best);
    for (let next = candidates.next(); !next.done && effort < EFFORT; next = candidates.next()) {
      if (await improves(next.value)) {
        improved = true;
        candidates = simplerChoices(best);
        for (let skipped = 0; skipped < position; skipped++) candidates.next();
      } else {
        position++;
      }
    }
  }
  return best;
}
