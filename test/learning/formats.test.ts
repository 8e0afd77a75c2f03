// Each file in fixtures/ is a learned judge as a release wrote it. Never regenerate one.
import { join } from "node:path";
import { expect, test } from "vitest";
import { learnedJudge } from "../../src/adapters/index.js";
import { parse, run } from "../../src/index.js";
import { TRIAGE } from "./tickets.js";

const TEXTS = [
  "cannot email verify locked need issue never because right",
  "invoice morning credit soon week still help payment really",
  "week again shipment today still soon arrived yesterday lost",
  "Ｐａｒｃｅｌ lost, courier late",
  "refund parcel login please help",
  "荷物が届きません",
];

/** The embeddings that the fixture was learned with. */
const embed = async (_, texts) => ({
  embeddings: texts.map((text) => [..."aeioucdlmnprstgk"].map((it) => text.split(it).length - 1)),
});

test.each([
  ["words-1.learned", [0.999995, 0.999986, 0.999935, 1]],
  ["embeddings-1.learned", [0.999807, 0.999831, 0.999994, 1]],
])("%s gives the answers that it gave, and passes on the same texts", async (name, sureness) => {
  const passedOn = [];
  async function real({ state }) {
    passedOn.push(state.text);
    return { value: { topic: "refund" } };
  }
  const file = join(import.meta.dirname, "fixtures", name);
  const host = { judge: learnedJudge(file, real, { audit: 0, embed }) };
  const answers = new Map();
  const onEvent = ({ address, reply }) => reply && answers.set(address, reply.answers?.topic);
  await run(await parse(TRIAGE), { texts: TEXTS }, { host, onEvent });

  for (const [at, choice] of ["account", "refund", "delivery", "delivery"].entries()) {
    const probabilities = { [choice]: sureness[at] };
    expect(answers.get(`each[${at}]/triage`)).toMatchObject({ choice, probabilities });
  }
  expect(passedOn.sort()).toEqual(TEXTS.slice(4));
});
