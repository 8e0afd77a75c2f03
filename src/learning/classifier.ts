// Multinomial logistic regression on sparse vectors, trained with AdaGrad and dropout.
import type { Random } from "../base/random.js";
import type { Vector } from "./vocabulary.js";

export interface Classifier {
  classes: number;
  /** A row of `classes` for each feature, and a last one for the bias. Each counts in `scale`s. */
  weights: Int8Array;
  scale: number;
}

export interface Labelled {
  vector: Vector;
  label: number;
}

const EPOCHS = 16;
/** Few cases get more epochs, until there have been this many steps. */
const FEWEST_STEPS = 10_000;
const LEARNING_RATE = 1;
/** The share of a case's features that each step hides, so that no single term is leaned on. */
const DROPOUT = 0.75;
/** Most classes are far off for any one case. Passing over them halves the work. */
const NEGLIGIBLE = 1e-3;

/** Adds each feature's row of weights, times its value, to `sums`. */
function addRows(
  sums: Float64Array,
  weights: Float32Array | Int8Array,
  { at, values }: Vector,
): void {
  const classes = sums.length;
  for (let index = 0; index < at.length; index++) {
    const value = values[index] as number;
    const row = (at[index] as number) * classes;
    for (let option = 0; option < classes; option++) {
      sums[option] = (sums[option] as number) + value * (weights[row + option] as number);
    }
  }
}

/** In place, as training spends much of its time here. */
function softmax(sums: Float64Array, scale: number): Float64Array {
  let highest = Number.NEGATIVE_INFINITY;
  for (const sum of sums) if (sum > highest) highest = sum;
  let total = 0;
  for (let at = 0; at < sums.length; at++) {
    sums[at] = Math.exp(((sums[at] as number) - highest) * scale);
    total += sums[at] as number;
  }
  for (let at = 0; at < sums.length; at++) sums[at] = (sums[at] as number) / total;
  return sums;
}

/** `odds` are added to the classes' log-odds. */
export function probabilitiesOf(
  { classes, weights, scale }: Classifier,
  vector: Vector,
  odds: number[] = [],
): Float64Array {
  const sums = Float64Array.from(
    weights.subarray(-classes),
    (bias, at) => bias + (odds[at] ?? 0) / scale,
  );
  addRows(sums, weights, vector);
  return softmax(sums, scale);
}

/** The bias is the feature at `bias`, and is never hidden. */
function withDropout({ at, values }: Vector, bias: number, random: Random, buffer: Vector): Vector {
  let count = 0;
  for (let index = 0; index < at.length; index++) {
    if (random.chance(DROPOUT)) continue;
    buffer.at[count] = at[index] as number;
    buffer.values[count++] = (values[index] as number) / (1 - DROPOUT);
  }
  buffer.at[count] = bias;
  buffer.values[count++] = 1;
  return { at: buffer.at.subarray(0, count), values: buffer.values.subarray(0, count) };
}

/** `onEpoch` is awaited with the share that is done, which lets a caller show progress. */
export async function trainClassifier(
  cases: Labelled[],
  { features, classes }: { features: number; classes: number },
  random: Random,
  onEpoch: (done: number) => Promise<void>,
): Promise<Classifier> {
  const weights = new Float32Array((features + 1) * classes);
  /** AdaGrad's sum of squared gradients, one for each feature. */
  const squares = new Float32Array(features + 1).fill(1e-3);
  const longest = 1 + cases.reduce((most, { vector }) => Math.max(most, vector.at.length), 0);
  const buffer = { at: new Int32Array(longest), values: new Float32Array(longest) };
  const sums = new Float64Array(classes);

  function step({ vector: whole, label }: Labelled, rate: number): void {
    const vector = withDropout(whole, features, random, buffer);
    addRows(sums.fill(0), weights, vector);
    const errors = softmax(sums, 1);
    errors[label] = (errors[label] as number) - 1;
    const off: number[] = [];
    let squared = 0;
    for (let option = 0; option < classes; option++) {
      const error = errors[option] as number;
      squared += error * error;
      if (Math.abs(error) > NEGLIGIBLE) off.push(option);
    }
    for (let index = 0; index < vector.at.length; index++) {
      const [feature, value] = [vector.at[index] as number, vector.values[index] as number];
      squares[feature] = (squares[feature] as number) + value * value * squared;
      const size = (rate * value) / Math.sqrt(squares[feature] as number);
      for (const option of off) {
        const at = feature * classes + option;
        weights[at] = (weights[at] as number) - size * (errors[option] as number);
      }
    }
  }

  const epochs = Math.min(Math.max(EPOCHS, Math.ceil(FEWEST_STEPS / cases.length)), 100);
  for (let epoch = 0; epoch < epochs; epoch++) {
    for (const labelled of random.shuffled(cases))
      step(labelled, LEARNING_RATE * (1 - epoch / epochs));
    await onEpoch((epoch + 1) / epochs);
  }
  const scale = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 1e-9) / 127;
  return {
    classes,
    scale,
    weights: Int8Array.from(weights, (weight) => Math.round(weight / scale)),
  };
}
