// The models, tools and people around a random workflow. What each of them does depends on the seed
// and the address alone, and only its timing differs from one run to the next.
import { setImmediate } from "node:timers/promises";
import { CallError } from "../../../src/index.js";
import { randomFrom } from "./random.js";

/** The tools that are not repeatable. */
export const SIDE_EFFECTS = ["pay", "hang"];

const SCRIPT = `await Promise.allSettled(["x", "y"].map((description) => task({ agent: "aide", description }))); 1`;
const untilAborted = (signal) =>
  new Promise((_, reject) => signal.addEventListener("abort", reject));

const fateOf = (seed, address) =>
  randomFrom(`${seed} ${address}`).pick([
    ...Array(9).fill("works"),
    "fails",
    "fails",
    "is cut off",
  ]);

function turnOf({ chance, pick, times }, { history, tools }) {
  if (history.length > 1 || chance(0.3))
    return { value: `After ${JSON.stringify(history)}`.slice(-99) };
  const args = { task: { agent: "aide", description: "Help." }, eval: { code: SCRIPT } };
  const call = ({ name }) => ({ name, args: args[name] ?? {} });
  return { toolCalls: times(1, 2, () => call(pick(tools))) };
}

function answersOf({ chance, pick }, questions) {
  const answer = ({ type, criteria }) =>
    type === "choice" ? pick(Object.keys(criteria)) : chance(0.6);
  return {
    value: Object.fromEntries(Object.entries(questions).map(([id, it]) => [id, answer(it)])),
  };
}

/** `onCall(name, address)` is told as each call begins. `deploy` only changes the tools' wording. */
export function hostOf(seed, timing, deploy, onCall) {
  async function take(name, address, reply) {
    onCall(name, address);
    for (let ticks = timing.below(4) ** 2; ticks > 0; ticks--) await setImmediate();
    const fate = fateOf(seed, address);
    if (fate === "fails") throw new Error(`It failed at ${address}.`);
    if (fate === "is cut off" && name === "pay") throw new CallError("outcome_unknown", "Lost.");
    return reply(randomFrom(`${seed} reply ${address}`));
  }
  const description = `As of deploy ${deploy}.`;
  const tool = (name, repeatable, work) => ({
    description,
    repeatable,
    run: (_, context) => work(name, context),
  });
  const works = (name, { address }) => take(name, address, () => 1);
  function hangs(name, { address, signal }) {
    const aborted = untilAborted(signal);
    onCall(name, address);
    return aborted;
  }
  return {
    agent: (request) => take("agent", request.address, (random) => turnOf(random, request)),
    judge: ({ address, questions }) =>
      take("judge", address, (random) => answersOf(random, questions)),
    interpreters: { shell: ({ source }, { address }) => take(source, address, () => "1") },
    tools: {
      pay: tool("pay", false, works),
      look: tool("look", true, works),
      hang: tool("hang", false, hangs),
      linger: tool("linger", true, hangs),
    },
  };
}

/** What a person who can look behind the tools does about a question: `{ answer }` or `{ retry }`. */
export function decide(seed, { address, tool, approval }, { chance }) {
  const yes = randomFrom(`${seed} ${address}`).chance(0.6);
  if (approval) return { answer: { approved: yes } };
  if (tool === undefined) return { answer: yes };
  const fails = tool !== "hang" && fateOf(seed, address) === "fails";
  return fails || chance(0.3) ? { retry: true } : { answer: tool === "shell" ? "1" : 1 };
}
