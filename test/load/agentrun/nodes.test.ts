import { describe, expect, it } from "vitest";
import { agent, call, chain, code, gate, runV2, v2, yes } from "./documents.js";

const note = { text: "noted" };
const never = gate({ predicate: "count_gte", path: "list", n: 99 });
const each = (body, fields) => ({
  node: "map",
  label: "each",
  itemsPath: "list",
  as: "all",
  body,
  ...fields,
});

/** Runs a document that must complete, with no warning. */
async function completed(...args) {
  const result = await runV2(...args);
  expect([result.error, result.status, result.warnings]).toEqual([undefined, "complete", []]);
  return result;
}

describe("labels", () => {
  it("leave a value under the label as written, however odd or repeated", async () => {
    const labels = ["two words", "step 1.2", "__proto__", "返金", "?"];
    for (const make of [agent, (label) => code(label, "s => [1];"), (label) => call(label)]) {
      const document = v2(labels.flatMap((label) => [make(label), make(label)]));
      const { output } = await completed(document, {}, { fetched: Array(10).fill({}) });
      expect(Object.keys(output)).toEqual(labels);
    }
  });

  it("stay on the nodes that make calls", async () => {
    const steps = [
      code("a", "s => 1"),
      agent("a", { as: "x" }),
      agent("a", { as: "y" }),
      agent("a-2"),
    ];
    const { requests, output } = await completed(v2(steps));
    expect(requests.map(({ label }) => label)).toEqual(["a", "a-4", "a-2"]);
    expect(output).toEqual({ a: 1, x: note, y: note, "a-2": note });
  });
});

describe("scratch keys", () => {
  it("reach neither models, code, an item's result nor the output", async () => {
    const branches = [
      chain(never, agent("left")),
      chain(never, code("keys", "s => Object.keys(s)")),
    ];
    const steps = [
      { node: "parallel", label: "both", branches },
      each(chain(never, agent("inner"))),
    ];
    const { output, requests } = await completed(v2(steps), { list: ["a"] });
    const before = { list: ["a"], left: note, keys: ["list"] };
    const item = { ...before, item: "a", item_index: 0 };
    expect(requests.map(({ state }) => state)).toEqual([{ list: ["a"] }, item]);
    expect(output).toEqual({ ...before, all: [{ ...item, inner: note }] });
  });

  it("do not take an author's key for their own", async () => {
    const { output } = await completed(v2([code("seed", "s => ({ _v2_gate_test: 1 })"), never]));
    expect(output).toEqual({ _v2_gate_test: 1 });
  });

  it("let code hand the state back in parallel branches", async () => {
    const branches = ["a", "b"].map((key) => code(key, `s => ({ ...s, ${key}: 1 })`));
    const { output } = await completed(v2([never, { node: "parallel", label: "both", branches }]), {
      c: 1,
    });
    expect(output).toEqual({ a: 1, b: 1, c: 1 });
  });
});

describe("map", () => {
  it("takes resultPath before the body's `as`", async () => {
    const body = code("wrap", 's => ({ "the value": s.item })', { as: "box" });
    const all = async (fields) =>
      (await completed(v2(each(body, fields)), { list: [7] })).output.all;
    expect(await all()).toEqual([{ "the value": 7 }]);
    expect(await all({ resultPath: "box.the value" })).toEqual([7]);
  });

  it("collects failures, with or without a key for them", async () => {
    const body = code("size", "s => s.item.length", { as: "size" });
    const collect = (fields) =>
      completed(v2(each(body, { onItemFailure: "collect", ...fields })), { list: ["ab", null] });
    expect((await collect()).output).toEqual({ list: ["ab", null], all: [2, null] });
    expect((await collect({ failedAs: "bad" })).output.bad).toMatchObject([{ item_index: 1 }]);
  });
});

describe("route", () => {
  const branches = { a: { body: code("seen", "s => [s.way]") }, b: { body: chain() } };
  const route = {
    node: "route",
    label: "way",
    valuePath: "plan.next",
    otherwise: "a",
    as: "way",
    branches,
  };

  it("shows the branch its value as v2 shapes it", async () => {
    const { output } = await completed(v2(route), { plan: { next: "c" } });
    const way = { value: "c", taken: "a", fallback: true };
    expect(output).toEqual({ plan: { next: "c" }, way, seen: [way] });
  });

  it("fails on a value that is no text, even with `otherwise`", async () => {
    expect((await runV2(v2(route), { plan: { next: 1 } })).error.code).toBe("unknown_branch");
  });

  it("diverts only below the threshold", async () => {
    const judged = {
      ...route,
      valuePath: undefined,
      otherwise: undefined,
      instructions: "Which?",
      state: {},
      unsure: { branch: "a", gte: 0.5 },
    };
    const at = async (confidence) => {
      const branch = { type: "choice", choice: "b", probabilities: { a: 0.2, b: 0.8 }, confidence };
      return (await completed(v2(judged), {}, { judge: [{ answers: { branch } }] })).output.way;
    };
    expect(await at(0.5)).toEqual({ branch: "b", taken: "b", unsure: false });
    expect(await at(0.49)).toEqual({ branch: "b", taken: "a", unsure: true });
  });
});

describe("verify", () => {
  const question = (description) => ({ type: "boolean", description });
  const schemas = {
    Review: {
      type: "object",
      properties: { text: question("Is it true?"), kind: question("Is it kind?") },
    },
  };
  const reviewed = (clause, judge, fields) =>
    runV2(
      v2(agent("note", { verify: { out: "Review", ...clause }, ...fields }), { schemas }),
      { note: "old" },
      { judge },
    );

  it("rejects a field below 0.3 and anything else below 0.5, into the same session", async () => {
    const judge = [yes({ text: 0.29, kind: 0.49 }), yes({ text: 0.3, kind: 0.5 })];
    const { output, requests, warnings } = await reviewed({ state: { tone: "warm" } }, judge);
    expect([output, warnings]).toEqual([{ note }, []]);
    expect(requests[1].state).toEqual({ tone: "warm", submission: note });
    expect(requests[2].history[0].feedback).toMatch(/- Is it true\?\n- Is it kind\?$/);
    expect(requests[3].state).toEqual(requests[1].state);
  });

  it("fails once maxDrives submissions are rejected", async () => {
    const judge = Array(3).fill(yes({ text: 0.7, kind: 1 }));
    const { error, usage } = await reviewed({ maxDrives: 3, override: { below: 0.8 } }, judge);
    expect([error.code, usage.agentTurns]).toEqual(["reviews_exhausted", 3]);
  });

  it("shows the judge what the agent saw, if the clause has no state", async () => {
    const { requests, output } = await reviewed({}, [yes({ text: 1, kind: 1 })], {
      state: { was: "{note}" },
    });
    expect([requests[1].state, output]).toEqual([{ was: "old", submission: note }, { note }]);
  });
});

describe("call", () => {
  const is = (value) => ({ predicate: "field_equals", path: "status", value });
  const poll = { until: is("done"), fail_when: is("broken"), interval_s: 0.001, deadline_s: 0.003 };
  const polled = (...statuses) =>
    runV2(
      v2(call("job", { args: { id: "{job.id}" }, poll })),
      { job: { id: 4 } },
      { fetched: statuses.map((status) => ({ status })) },
    );

  it("polls with the same arguments until the result is ready", async () => {
    const { output, requests, warnings } = await polled("queued", "done");
    expect([output, requests, warnings]).toEqual([
      { job: { status: "done" } },
      [{ id: 4 }, { id: 4 }],
      [],
    ]);
  });

  it("fails on fail_when, and at the deadline", async () => {
    expect((await polled("queued", "broken", "done")).error.message).toContain("fail_when");
    const { error, requests } = await polled("queued", "queued", "queued", "done");
    expect([error.code, requests.length]).toEqual(["loop_exhausted", 3]);
  });

  it("retries", async () => {
    const document = v2(call("page", { retry: { attempts: 2, backoff_s: 0 } }));
    const { output } = await completed(
      document,
      {},
      { fetched: [new Error("busy"), { ok: true }] },
    );
    expect(output).toEqual({ page: { ok: true } });
  });

  it("knows neither Docket's escape nor its {$}", async () => {
    const args = { file: "C:\\{name}", text: '{$} {"a": 1}' };
    const { requests } = await completed(
      v2(call("page", { args })),
      { name: "x" },
      { fetched: [{}] },
    );
    expect(requests).toEqual([{ ...args, file: "C:\\x" }]);
  });
});

describe("a child", () => {
  const child = (root, fields) => ({
    node: "workflow",
    label: "child",
    workflow: v2(root),
    input: { list: [] },
    ...fields,
  });

  it("gives its whole state, raw answers included", async () => {
    const steps = [never, { node: "judge", label: "fit", state: { a: 1 }, out: "Fit" }];
    const { output } = await completed(
      v2(child(steps, { out: "Note" })),
      {},
      { judge: [yes({ fits: 1 })] },
    );
    expect(Object.keys(output.child)).toEqual(["list", "fit", "fit$answers"]);
  });

  it("must fit the parent's `out` too", async () => {
    const document = v2(child(agent("text"), { out: "Note" }));
    expect((await runV2(document)).error.code).toBe("invalid_output");
  });

  it("ends the run by escalating, whatever its summary lacks", async () => {
    const stop = gate(
      { predicate: "empty", path: "list" },
      { summary: "Got {list}{list.0.name}." },
    );
    const { escalation } = await runV2(v2([child(stop), agent("after")]));
    expect(escalation).toMatchObject({ kind: "review", reason: "Got []." });
  });
});

describe("other nodes", () => {
  it("a loop goes on at its bound", async () => {
    const body = code("add", "s => ({ n: s.n + 1 })");
    const loop = {
      node: "loop",
      label: "count",
      body,
      until: { predicate: "lt", path: "n", n: 0 },
      maxIters: 3,
    };
    expect((await completed(v2(loop), { n: 0 })).output).toEqual({ n: 3 });
  });

  it.each([
    [{ path: "fits", gte: 0.7 }, [2]],
    [{ path: "fits.confidence", gte: 0.7 }, [0, 2]],
    [undefined, [0, 1, 2]],
  ])("a sift keeps by %j", async (keep, kept) => {
    const sift = { node: "sift", label: "screen", itemsPath: "my list", out: "Fit", keep };
    const judge = [yes({ "item_0.fits": 0.1, "item_1.fits": 0.6, "item_2.fits": 0.9 })];
    const { output } = await completed(v2(sift), { "my list": [0, 1, 2] }, { judge });
    expect(output.screen).toMatchObject({ items: kept, kept, values: [{}, {}, {}] });
  });

  it("a judge is named by its provider and model", async () => {
    const node = {
      node: "judge",
      label: "fit",
      state: {},
      out: "Fit",
      provider: "local",
      model: "a/b",
      timeoutMs: 1500,
    };
    const { requests } = await completed(v2(node), {}, { judge: [yes({ fits: 1 })] });
    expect(requests[0].model).toBe("local/a/b");
  });

  it.each([{ node: "report" }, { node: "artifact", type: "markdown" }])(
    "%j writes text",
    async (kind) => {
      const document = v2({ ...kind, label: "write", instructions: "Sum up." });
      const { output } = await completed(document, {}, { notes: ["# Done"] });
      expect(output).toEqual({ report_markdown: "# Done" });
    },
  );
});

describe("schemas", () => {
  it("refer to each other, take tuples, and fill in no default", async () => {
    const schemas = {
      Input: {
        type: "object",
        properties: { pair: { $ref: "#/definitions/Pair" }, default: { default: 1 } },
      },
      Pair: { type: "array", items: [{ type: "string" }], additionalItems: false },
    };
    const document = v2([], { schemas, input: { schemaId: "Input" } });
    expect((await completed(document, { pair: ["a"] })).output).toEqual({ pair: ["a"] });
    await expect(runV2(document, { pair: ["a", 1] })).rejects.toMatchObject({
      code: "invalid_input",
    });
  });
});
