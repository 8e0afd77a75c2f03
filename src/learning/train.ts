// Fits a model to cases. What it may then promise is for learn.ts to find.
import { getOwn } from "../base/json.js";
import type { Random } from "../base/random.js";
import type { Field } from "../base/terms.js";
import type { Questions } from "../language/questions.js";
import { type Classifier, trainClassifier } from "./classifier.js";
import { classesOf, directionFrom, type Fitted, featuresOf, type Labels } from "./model.js";
import { type Prototypes, prototypesOf } from "./prototypes.js";
import { countTerms, Vocabulary } from "./vocabulary.js";

export interface TrainingCase {
  fields: Field[];
  labels: Labels;
  embedding?: ArrayLike<number>;
}

/** Keeps the file under 10 MB, unless there are embeddings and several hundred options. */
const MOST = { weights: 5_000_000, terms: 100_000, prototypeNumbers: 750_000 };
/** This share of ordinary states is given up as unfamiliar, to keep other subjects out. */
const UNFAMILIAR = 0.01;
/** Where nearly all words are known, as with text from templates, no more than this is demanded. */
const FAMILIAR_ENOUGH = 0.5;

export async function train(
  questions: Questions,
  cases: TrainingCase[],
  random: Random,
  onProgress: (done: number) => Promise<void> | void,
): Promise<Omit<Fitted, "familiarity">> {
  const asked = Object.entries(questions).map(([id, question]) => ({
    id,
    names: classesOf(question),
  }));
  const outputs = asked.reduce((total, { names }) => total + names.length, 0);
  const most = Math.min(MOST.terms, Math.floor(MOST.weights / outputs));
  const terms = countTerms(
    cases.map(({ fields }) => fields),
    most,
  );
  const vocabulary = new Vocabulary(terms);
  const center = Array.from(
    cases[0]?.embedding ?? [],
    (_, at) =>
      cases.reduce((sum, { embedding }) => sum + (embedding?.[at] as number), 0) / cases.length,
  );
  const prepared = cases.map(({ fields, embedding, labels }) => {
    const direction = directionFrom(center, embedding);
    return { labels, direction, vector: featuresOf(vocabulary, fields, direction) };
  });
  const features = vocabulary.size + center.length;
  const classifiers: Classifier[] = [];
  const prototypes: Prototypes[] = [];
  // Finding prototypes takes about as long as finding weights.
  const clustering = center.length > 0 ? 0.5 : 0;
  for (const [index, { id, names }] of asked.entries()) {
    const report = async (done: number) => onProgress((index + done) / asked.length);
    const labelled = prepared.flatMap(({ labels, ...features }) => {
      const label = getOwn(labels, id);
      return label === undefined ? [] : [{ ...features, label: names.indexOf(String(label)) }];
    });
    if (center.length > 0) {
      const byClass = names.map((_, at) =>
        labelled.filter(({ label }) => label === at).map(({ direction }) => direction),
      );
      const each = Math.ceil(MOST.prototypeNumbers / center.length / outputs);
      prototypes.push(await prototypesOf(byClass, each, (done) => report(done * clustering)));
    }
    const onEpoch = (done: number) => report(clustering + done * (1 - clustering));
    classifiers.push(
      await trainClassifier(labelled, { features, classes: names.length }, random, onEpoch),
    );
  }
  return { questions, terms, center, classifiers, prototypes };
}

/** For each text of the state, the familiarity that all but a few unseen cases reach. */
export function familiarityOf(
  { terms }: Pick<Fitted, "terms">,
  unseen: TrainingCase[],
): Fitted["familiarity"] {
  const vocabulary = new Vocabulary(terms);
  const measured = unseen.map(({ fields }) => vocabulary.familiarity(fields));
  const paths = [...new Set(measured.flatMap((known) => [...known.keys()]))];
  const rare = UNFAMILIAR / paths.length;
  return paths.flatMap((path): Fitted["familiarity"] => {
    const shares = Float64Array.from(measured.flatMap((known) => known.get(path) ?? [])).sort();
    const least = shares[Math.floor(rare * shares.length)] ?? 0;
    const isOptional = unseen.length - shares.length > rare * unseen.length;
    return least > 0 ? [[path, Math.min(least, FAMILIAR_ENOUGH), isOptional]] : [];
  });
}
