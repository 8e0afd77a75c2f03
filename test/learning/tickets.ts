import { Random } from "../../src/base/random.js";

export const TOPICS = {
  refund: "refund money charged twice reimburse overcharged payment credit invoice".split(" "),
  delivery: "parcel courier late tracking shipment arrived address postcode lost".split(" "),
  account: "password login locked username reset profile email verify access".split(" "),
};
const FILLER =
  `please help today yesterday again really still cannot need want about order since week
  morning team thanks hello because after before problem question issue wrong right soon never`.split(
    /\s+/,
  );

/** Made-up tickets. `hard` is the share that name no topic, and `noise` the share with a label at random. */
export function tickets(count, { seed = 1, hard = 0, noise = 0 } = {}) {
  const random = new Random(seed);
  const names = Object.keys(TOPICS);
  return Array.from({ length: count }, () => {
    const topic = random.pick(names);
    const telling = random.chance(hard) ? [] : random.shuffled(TOPICS[topic]).slice(0, 3);
    const words = random.shuffled([...telling, ...random.shuffled(FILLER).slice(0, 6)]);
    return { text: words.join(" "), expected: random.chance(noise) ? random.pick(names) : topic };
  });
}

export const TRIAGE = {
  version: 1,
  name: "triage",
  steps: {
    node: "map",
    label: "each",
    items: "{texts}",
    itemAs: "text",
    body: {
      node: "judge",
      label: "triage",
      state: ["text"],
      out: {
        type: "object",
        properties: {
          topic: { type: "string", enum: Object.keys(TOPICS), description: "About what?" },
        },
      },
    },
  },
  result: "{each}",
};
