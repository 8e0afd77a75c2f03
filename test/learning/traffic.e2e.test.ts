// The promise from end to end, on traffic whose true agreement is known. It repeats itself, and the
// second round learns from what the first judge left in the journal. WORLDS=500 makes 1,000 calibrations.
import { expect, test } from "vitest";
import { Random } from "../../src/base/random.js";
import { fieldsOf } from "../../src/base/terms.js";
import { learn } from "../../src/learning/learn.js";
import { Predictor } from "../../src/learning/model.js";

const WORLDS = Number(process.env.WORLDS ?? 12);
const TARGET = 0.9;
const AUDIT = 0.25;
const QUESTIONS = { yes: { type: "noul", instructions: "Yes?" } };

/** Gives a function that draws a request, with the chance that its label is yes. */
function trafficOf(random) {
  const between = (low, high) => low + random.fraction() * (high - low);
  const word = () => Array.from({ length: 3 }, () => random.pick([..."bcdfghklmnprstvz"])).join("");
  const meaning = (least) => (random.chance(0.5) ? between(least, 1) : 1 - between(least, 1));
  const fillers = Array.from({ length: 40 }, word);
  const cues = Array.from({ length: 12 }, (_, at) => ({
    cue: word(),
    yes: meaning(at < 9 ? 0.98 : 0.5),
  }));
  const fresh = () => {
    const { cue, yes } = random.pick(cues);
    return { text: `${random.pick(fillers)} ${cue} ${random.pick(fillers)}`, yes };
  };
  // A few stock phrases, which the real judge does not always answer alike, are much of the traffic.
  const stock = Array.from({ length: 3 }, () => ({ ...fresh(), yes: meaning(0.7) }));
  const repeated = between(0, 0.7);
  return () => (random.chance(repeated) ? random.pick(stock) : fresh());
}

/** What a model answers, or undefined where it asks the real judge. */
function answersOf(model) {
  const predictor = model && new Predictor(model);
  return ({ text }) => {
    const prediction = predictor?.predict(fieldsOf({ text }));
    return prediction?.sureness >= model?.threshold
      ? predictor.labelsOf(prediction).yes
      : undefined;
  };
}

function trueAgreement(model, draw) {
  const answer = answersOf(model);
  const chances = Array.from({ length: 2000 }, draw).flatMap((request) => {
    const given = answer(request);
    return given === undefined ? [] : [given ? request.yes : 1 - request.yes];
  });
  return chances.reduce((a, b) => a + b) / chances.length;
}

async function twoRounds(seed) {
  const random = new Random(seed);
  const draw = trafficOf(random);
  const judged = ({ text, yes }, isFair) => ({
    state: { text },
    labels: { yes: random.chance(yes) },
    isFair,
  });
  const options = { target: TARGET, seed };
  const earlier = Array.from({ length: 1000 }, () => judged(draw(), true));
  const first = await learn(QUESTIONS, earlier, options);
  const answer = answersOf(first.model);
  const journal = Array.from({ length: 2000 }, draw).flatMap((request) => {
    if (!first.model || random.chance(AUDIT)) return judged(request, true);
    return answer(request) === undefined ? judged(request, false) : [];
  });
  const second = await learn(QUESTIONS, journal, options);
  return [first, second].map(({ model }) => model && trueAgreement(model, draw));
}

test("at most 5% of calibrations miss the target, with repeats and in a second round", {
  timeout: WORLDS * 20_000,
}, async () => {
  const worlds = [];
  for (let seed = 1; seed <= WORLDS; seed++) worlds.push(await twoRounds(seed));
  for (const round of [0, 1]) {
    const promised = worlds.map((rounds) => rounds[round]).filter((it) => it !== undefined);
    const missed = promised.filter((agreement) => agreement < TARGET);
    if (process.env.WORLDS) console.log({ round, promised: promised.length, missed });
    expect(missed.length).toBeLessThanOrEqual(0.05 * WORLDS);
    // Never promising would also never miss.
    expect(promised.length).toBeGreaterThan(WORLDS / 3);
  }
});
