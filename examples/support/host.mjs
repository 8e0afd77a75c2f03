// Stands in for paid models, so that the example needs no key. It goes by a few words.
const WORDS = {
  delivery: /parcel|courier|tracking|arrived/i,
  billing: /charge|refund|invoice|payment/i,
};

export default {
  async judge({ label, state }) {
    const [team = "account"] = Object.keys(WORDS).filter((name) => WORDS[name].test(state.text));
    const value = label === "triage" ? { team } : { polite: /sorry/i.test(state.reply) };
    return { value, model: "stand-in", usage: { costUsd: 0.0005 } };
  },
  async agent({ instructions, state }) {
    const apologises = /apologise/i.test(instructions) || /broken|twice/i.test(state.text);
    const value = `${apologises ? "We are sorry about this. " : ""}Our ${state.team} team will be in touch.`;
    return { value, model: "stand-in", usage: { costUsd: value.length * 0.00005 } };
  },
};
