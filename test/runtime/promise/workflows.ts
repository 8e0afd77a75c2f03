// Random workflows of every kind of node.

const YES_NO = {
  type: "object",
  required: ["fine"],
  properties: { fine: { type: "boolean", description: "Is it fine?" } },
};

/** In the text of code that the test's machine is too slow for, until the journal says so. */
export const STALLS = "stalls";

/**
 * The fields of a node of each kind. `weight` is how often it is drawn, and a kind that `nests` is
 * left out at the deepest level. No node follows one that is `final`.
 * `block(change)` gives a body, in a place that `change` describes.
 */
export const KINDS = {
  tool: {
    weight: 10,
    make: ({ pick }) =>
      pick([
        { tool: "pay" },
        { tool: "pay" },
        { tool: "pay", out: { type: "number" } },
        { tool: "look", retry: { attempts: 2 } },
        { tool: "look" },
        { tool: "hang", timeout: "1ms" },
        { tool: "linger", timeout: "1ms" },
      ]),
  },
  ask: {
    weight: 4,
    make: ({ pick }) => ({
      question: "Well?",
      out: { type: "boolean" },
      ...pick([{}, {}, {}, {}, { deadline: "1ms" }, { deadline: "1ms", default: true }]),
    }),
  },
  script: {
    weight: 2,
    make: ({ chance }) => ({
      with: "shell",
      ...(chance(0.3) ? { source: "look", repeatable: true } : { source: "pay" }),
      state: {},
    }),
  },
  wait: { weight: 1, make: () => ({ for: "1ms" }) },
  end: {
    weight: 1,
    final: true,
    fits: ({ concurrent }) => !concurrent,
    make: ({ pick }) => pick([{ result: "Early." }, { error: "No." }]),
  },
  agent: {
    weight: 4,
    make: ({ pick, chance }, { inChild }) => ({
      instructions: "Do it.",
      state: {},
      tools: ["pay", "look"],
      ...(chance(0.2) && { approve: ["pay"] }),
      lifetime: pick(["task", "workflow"]),
      ...(!inChild && chance(0.3) && { delegates: ["aide"], maxTasks: 4 }),
      ...(!inChild && chance(0.05) && { tools: ["eval", "pay"], delegates: ["aide"], maxTasks: 4 }),
    }),
  },
  code: {
    weight: 2,
    make: ({ pick, chance }, { label, repeats }) =>
      !repeats && chance(0.5)
        ? { as: label, code: `() => "${STALLS} ${label}"`, failedAs: `${label}_error` }
        : { as: label, code: pick(["() => 1", "() => 1", "() => { throw new Error('No.') }"]) },
  },
  judge: { weight: 1, make: () => ({ state: {}, out: YES_NO }) },
  pick: {
    weight: 1,
    make: () => ({ items: ["a", "b"], describe: "{item}", instructions: "Which?" }),
  },
  sift: { weight: 1, make: () => ({ items: [1, 2, 3], batch: 2, out: YES_NO }) },
  escalate: { weight: 1, final: true, make: () => ({ reason: "Too hard." }) },
  parallel: {
    weight: 9,
    nests: true,
    make: ({ times }, { block }) => ({ branches: times(2, 3, () => block({ concurrent: true })) }),
  },
  map: {
    weight: 5,
    nests: true,
    make: ({ times, pick, chance }, { label, block }) => ({
      items: times(2, 4, (_, index) => index),
      itemAs: `${label}_item`,
      concurrency: pick([1, 2, 8]),
      body: block({ repeats: true, concurrent: true }),
      result: `{${label}_item}`,
      ...(chance(0.3) && { itemErrorsAs: `${label}_errors` }),
    }),
  },
  loop: {
    weight: 3,
    nests: true,
    make: ({ pick, chance }, { label, block }) => ({
      body: block({ repeats: true }),
      indexAs: `${label}_round`,
      until: `${label}_round == ${pick([1, 1, 2])}`,
      maxIters: 2,
      onExhausted: pick(["fail", "escalate", "continue"]),
      ...(chance(0.1) && { every: "1ms" }),
    }),
  },
  verify: {
    weight: 3,
    nests: true,
    make: ({ pick, chance }, { label, block, verifies }) => ({
      body: block({ repeats: true, concurrent: true, verifies: [...verifies, label] }),
      feedbackAs: `${label}_feedback`,
      checks: [
        chance(0.5)
          ? { node: "judge", label: `${label}_check`, state: {}, out: YES_NO }
          : {
              assert: `${label}_feedback != null`,
              feedback: "Again.",
              ...(verifies.length > 0 && chance(0.5) && { returnTo: pick(verifies) }),
            },
      ],
    }),
  },
  router: {
    weight: 1,
    nests: true,
    make: (_, { block }) => ({
      instructions: "Which?",
      state: {},
      branches: { a: { criteria: "A", body: block() }, b: { criteria: "B", body: block() } },
    }),
  },
  group: { weight: 1, nests: true, make: (_, { block }) => ({ body: block() }) },
  workflow: {
    weight: 1,
    nests: true,
    make: (_, { label, block }) => ({
      input: {},
      workflow: {
        version: 1,
        name: label,
        steps: block({ inChild: true, concurrent: false, verifies: [] }),
      },
    }),
  },
};

const DEEPEST = 3;

export function randomSteps(random) {
  let count = 0;

  function node(place, previous) {
    const kinds = Object.entries(KINDS).flatMap(([kind, { weight, nests, fits = () => true }]) => {
      const hasRoom = nests ? place.depth < DEEPEST && count < 12 : place.depth > 0 || count > 0;
      return hasRoom && fits(place) ? Array(weight).fill(kind) : [];
    });
    const kind = random.pick(kinds);
    const label = `${kind}${count++}`;
    const inner = (change) => block({ ...place, depth: place.depth + 1, ...change });
    const caught = !KINDS[kind].final && random.chance(KINDS[kind].nests ? 0.6 : 0.25);
    const depends = previous?.failedAs && !previous.when && random.chance(0.5);
    return {
      node: kind,
      label,
      ...(depends && { when: `${previous.failedAs} ${random.pick(["==", "!="])} null` }),
      ...(caught && { failedAs: `${label}_error` }),
      ...KINDS[kind].make(random, { ...place, label, block: inner }),
    };
  }

  function block(place) {
    const nodes = [];
    for (const _ of random.times(1, place.depth === 0 ? 3 : 2, () => {})) {
      if (!KINDS[nodes.at(-1)?.node]?.final) nodes.push(node(place, nodes.at(-1)));
    }
    return nodes;
  }

  return block({ depth: 0, verifies: [] });
}
