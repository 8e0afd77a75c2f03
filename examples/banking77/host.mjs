// A judge that is no language model: naive Bayes over words and pairs of words.
import { parse } from "csv-parse/sync";
import createClassifier from "wink-naive-bayes-text-classifier";
import { readDataFile } from "./data.mjs";

function featuresOf(text, model) {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const pairs = words.slice(1).map((word, index) => `${words[index]} ${word}`);
  // The classifier counts in plain objects, where a bare "constructor" would not start at zero.
  return [...words, ...(model === "words" ? [] : pairs)].map((feature) => `:${feature}`);
}

function train(model) {
  const classifier = createClassifier();
  classifier.defineConfig({ considerOnlyPresence: true, smoothingFactor: 0.1 });
  for (const { text, category } of parse(readDataFile("train.csv"), { columns: true })) {
    classifier.learn(featuresOf(text, model), category);
  }
  classifier.consolidate();
  return classifier;
}

const classifiers = new Map();

/** @type {import("docket").Host} */
export default {
  /** `--judge words` leaves out the pairs. */
  resolveModel(_kind, model = "pairs") {
    if (model !== "words" && model !== "pairs") throw new Error('The judge is "words" or "pairs".');
    if (!classifiers.has(model)) classifiers.set(model, train(model));
    return model;
  },

  async judge({ state, questions, model = "pairs" }) {
    const options = Object.keys(questions.intent.criteria);
    // The odds are logarithms to base 2. A text with no known word gets none, and so even chances.
    const odds = new Map(classifiers.get(model).computeOdds(featuresOf(state.text, model)));
    const logs = options.map((option) => odds.get(option) ?? 0);
    const highest = Math.max(...logs);
    const weights = logs.map((log) => 2 ** (log - highest));
    const total = weights.reduce((sum, weight) => sum + weight);
    const probabilities = Object.fromEntries(
      options.map((option, index) => [option, weights[index] / total]),
    );
    const choice = options[logs.indexOf(highest)];
    return { model, answers: { intent: { type: "choice", choice, probabilities } } };
  },
};
