// From labelled states to a model with a promise, or to how many more it would take.
import type { Json } from "../base/json.js";
import { Random } from "../base/random.js";
import { type Field, fieldsOf } from "../base/terms.js";
import type { Questions } from "../language/questions.js";
import {
  answersNeeded,
  calibrate,
  intervalOf,
  planThresholds,
  type Scored,
  tallyAt,
} from "./calibration.js";
import { groupDuplicates } from "./duplicates.js";
import { agreesWith, type Fitted, type Labels, Predictor } from "./model.js";
import { familiarityOf, train } from "./train.js";

export interface LabelledState {
  /** As the judge is shown it. */
  state: Json;
  /** A question that is left out is not trained on this state. */
  labels: Labels;
  /** Whether it is a fair sample of the traffic. Only those may calibrate. */
  isFair: boolean;
  embedding?: ArrayLike<number>;
}

export interface LearnOptions {
  target: number;
  seed: number;
  /** Told the share of the training that is done. */
  onProgress?(done: number): Promise<void> | void;
}

/** What the held-out cases show, at one threshold. */
export interface Figures {
  /** Of the held-out cases, those that the model answers. */
  share: number;
  /** Of those, the ones whose every answer agrees with its label. Null if there are none. */
  agreement: number | null;
  interval: [low: number, high: number];
}

export type Learning = Figures & {
  cases: number;
  heldOut: number;
  /** The share that each of several targets would give. */
  curve: { target: number; share: number }[];
} & ({ model: Fitted & { threshold: number } } | { model?: undefined; moreCases: number });

type Case = LabelledState & { fields: Field[] };

const HELD_OUT = 0.2;
const FEWEST_TO_TRAIN = 10;
const CURVE = [0.8, 0.85, 0.9, 0.93, 0.95, 0.96, 0.97, 0.98, 0.99];

/** With prototypes a case takes a millisecond, so `onProgress` is awaited now and then. */
async function score(
  model: Fitted,
  cases: Case[],
  onProgress: (done: number) => Promise<void> | void,
): Promise<Scored[]> {
  const predictor = new Predictor(model);
  const scored: Scored[] = [];
  for (const { fields, embedding, labels } of cases) {
    const prediction = predictor.predict(fields, embedding);
    const agrees = agreesWith(labels, predictor.labelsOf(prediction));
    scored.push({ sureness: prediction.sureness, agrees });
    if (scored.length % 256 === 0) await onProgress(scored.length / cases.length);
  }
  await onProgress(1);
  return scored;
}

/** How many of the surest cases could be answered at this agreement. */
function mostAnswered(scored: Scored[], target: number): number {
  let agreed = 0;
  const reached = scored
    .toSorted((a, b) => b.sureness - a.sureness)
    .map(({ agrees }, at) => {
      if (agrees) agreed++;
      return agreed >= target * (at + 1);
    });
  return reached.lastIndexOf(true) + 1;
}

/** Near-equal cases stay on one side. The held-out side has only what may calibrate. */
function split(cases: Case[], questions: Questions, target: number, random: Random) {
  const mayCalibrate = ({ isFair, labels }: Case): boolean =>
    isFair && Object.keys(labels).length === Object.keys(questions).length;
  const groups = random.shuffled(groupDuplicates(cases));
  // A bound needs a certain number of cases, however few there are.
  const enough = Math.min(groups.length / 2, 10 * answersNeeded(target));
  const size = Math.floor(Math.max(groups.length * HELD_OUT, enough));
  const held = new Set(groups.filter((group) => group.some(mayCalibrate)).slice(0, size));
  const training = groups.filter((group) => !held.has(group));
  const fairOf = (group: Case[]): Case[] => group.filter(mayCalibrate);
  return {
    training,
    heldOut: [...held].map(fairOf),
    /** The rows of states that it trains on, and that the traffic is seen to repeat. */
    repeated: training.map(fairOf).flatMap((group) => (group.length > 1 ? group : [])),
  };
}

function figuresAt(threshold: number, scored: Scored[]): Figures {
  const tally = tallyAt(threshold, scored);
  const { answered, agreed } = tally;
  const agreement = answered === 0 ? null : agreed / answered;
  return { share: answered / Math.max(scored.length, 1), agreement, interval: intervalOf(tally) };
}

/** An estimate, from the threshold that came nearest. Twice the cases, if none came near. */
function moreCasesFor(target: number, cases: number, scored: Scored[]): number {
  // Nothing is promised here, so the held-out cases may choose. The rehearsal's choice may be what failed.
  const growths = planThresholds(scored, scored.length, target).map((threshold) => {
    const { answered, agreed } = tallyAt(threshold, scored);
    return answered === 0 ? Infinity : answersNeeded(target, agreed / answered) / answered;
  });
  const growth = Math.min(...growths);
  const more = cases * (Number.isFinite(growth) ? Math.max(growth - 1, 0.25) : 1);
  return Math.ceil(Math.max(more, 3 * answersNeeded(target) - cases));
}

export async function learn(
  questions: Questions,
  states: LabelledState[],
  { target, seed, onProgress = () => {} }: LearnOptions,
): Promise<Learning> {
  const random = new Random(seed);
  const cases = states.map((labelled) => ({ ...labelled, fields: fieldsOf(labelled.state) }));
  const { training, heldOut, repeated } = split(cases, questions, target, random);
  const counts = { cases: cases.length, heldOut: heldOut.length };
  const nothing = { ...counts, ...figuresAt(1, []), curve: [] };
  if (heldOut.length < answersNeeded(target) || training.length < FEWEST_TO_TRAIN) {
    const short = 3 * answersNeeded(target) - 2 * heldOut.length;
    return { ...nothing, moreCases: Math.max(short, 2 * FEWEST_TO_TRAIN) };
  }

  const stage = (from: number, to: number) => (done: number) =>
    onProgress(from + done * (to - from));

  // A rehearsal within the training cases decides all that the held-out ones must have no say in.
  const cut = Math.ceil(training.length * HELD_OUT);
  const unseen = training.slice(0, cut).map((group) => random.pick(group));
  const rehearsed = await train(questions, training.slice(cut).flat(), random, stage(0, 0.4));
  const familiarity = familiarityOf(rehearsed, unseen);
  const whole = await score({ ...rehearsed, familiarity }, unseen, stage(0.4, 0.43));
  // Where labels are noisy, a prototype may stand for a mistake.
  const plain =
    rehearsed.prototypes.length === 0
      ? whole
      : await score({ ...rehearsed, familiarity, prototypes: [] }, unseen, stage(0.43, 0.44));
  const prototypesHelp = mostAnswered(whole, target) >= mostAnswered(plain, target);
  const rehearsal = prototypesHelp ? whole : plain;
  const fitted = await train(questions, training.flat(), random, stage(0.44, 0.94));
  const model = { ...fitted, familiarity, prototypes: prototypesHelp ? fitted.prototypes : [] };

  // Repeats are not more evidence, so the bound counts one case of each group.
  const scored = await score(
    model,
    heldOut.map((group) => random.pick(group)),
    stage(0.94, 0.97),
  );
  // Traffic that repeats itself repeats the model's mistakes, also on a state that it trained on
  // but that is not always labelled alike. So the rows must show the target too.
  const rows = await score(model, [...heldOut.flat(), ...repeated], stage(0.97, 1));
  function thresholdFor(goal: number): number | undefined {
    const planned = planThresholds(rehearsal, scored.length, goal);
    const [byGroup, byRow] = [scored, rows].map((sample) => calibrate(planned, sample, goal));
    return byGroup === undefined || byRow === undefined ? undefined : Math.max(byGroup, byRow);
  }
  const curve = [...new Set([...CURVE, target])].sort().map((goal) => ({
    target: goal,
    share: figuresAt(thresholdFor(goal) ?? Infinity, scored).share,
  }));
  const threshold = thresholdFor(target);
  if (threshold === undefined) {
    return { ...nothing, curve, moreCases: moreCasesFor(target, cases.length, scored) };
  }
  return { ...counts, ...figuresAt(threshold, scored), curve, model: { ...model, threshold } };
}
