// Stands in for a paid model, so that the example needs no key. It goes by a few words, and
// wrongly leans to delivery when a parcel is mentioned at all.
const WORDS = {
  delivery: /parcel|courier|tracking|deliver|arriv|ship/gi,
  billing: /charge|refund|invoice|payment|receipt/gi,
  account: /password|sign in|locked|profile|username/gi,
};

export default {
  async judge({ state: { text } }) {
    const weights = Object.entries(WORDS).map(([team, words]) => [
      team,
      0.02 + (text.match(words)?.length ?? 0),
    ]);
    const total = weights.reduce((sum, [, weight]) => sum + weight, 0);
    const [choice] = weights.reduce((best, next) => (next[1] > best[1] ? next : best));
    const probabilities = Object.fromEntries(weights.map(([team, it]) => [team, it / total]));
    return {
      answers: { team: { type: "choice", choice, probabilities } },
      model: "stand-in",
      usage: { costUsd: 0.002 },
    };
  },
};
