import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { learnedJudge } from "../../src/adapters/index.js";
import { Random } from "../../src/base/random.js";
import { parse, run } from "../../src/index.js";
import { send } from "../server/serving.js";
import { docket, folder } from "../support/cli.js";
import { document } from "../support/workflows.js";
import { listening } from "../viewer/viewing.js";
import { TOPICS, TRIAGE, tickets } from "./tickets.js";

const LEARN = ["learn", "flow.json", "--node", "triage", "-o", "t.learned", "--json", "--quiet"];

/** A judge that goes by the topics' words, or that has come to call everything a refund. */
const HOST = `
const TOPICS = ${JSON.stringify(TOPICS)};
export default { async judge({ state: { text } }) {
  const named = Object.keys(TOPICS).find((topic) => TOPICS[topic].some((word) => text.includes(word)));
  const topic = process.env.DRIFTED ? "refund" : named ?? Object.keys(TOPICS)[text.length % 3];
  return { value: { topic }, model: "real", usage: { costUsd: 0.01 } };
} };`;

async function learnFrom(cases, { flow = TRIAGE, flags = [], files = {} } = {}) {
  const cwd = folder({ "flow.json": flow, "cases.json": cases, "host.mjs": HOST, ...files });
  const ran = await docket([...LEARN, "--cases", "cases.json", ...flags], { cwd });
  return { ...ran, cwd, file: join(cwd, "t.learned") };
}

/** Runs the workflow with a learned judge, and gives each reply and what the real judge was asked. */
async function runWith(file, flow, input, options = { audit: 0 }) {
  const replies = [];
  const real = async ({ questions }) => ({
    value: Object.fromEntries(
      Object.entries(questions).map(([id, { type, criteria }]) => [
        id,
        type === "noul" || Object.keys(criteria)[0],
      ]),
    ),
    model: "real",
  });
  const result = await run(await parse(flow), input, {
    host: { judge: learnedJudge(file, real, options) },
    onEvent: (event) => event.type === "call.end" && replies.push(event.reply),
  });
  return { ...result, models: replies.map(({ model }) => model) };
}

async function runTickets(cwd, list, flags = [], env = {}) {
  writeFileSync(join(cwd, "input.json"), JSON.stringify({ texts: list.map(({ text }) => text) }));
  const args = [
    "run",
    "flow.json",
    "--input",
    "input.json",
    "--host",
    "host.mjs",
    "--json",
    "--quiet",
  ];
  return docket([...args, ...flags], { cwd, env });
}

/** Serves the model `local/small`, and gives the config that names it. */
async function embeddingServer(embeddingOf, status = () => 200) {
  const server = createServer(async (request, response) => {
    const { input } = JSON.parse(Buffer.concat(await request.toArray()));
    const data = input.map((text, index) => ({ index, embedding: embeddingOf(text) }));
    response
      .writeHead(status())
      .end(JSON.stringify({ data, usage: { prompt_tokens: 10 * input.length } }));
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  onTestFinished(() => server.close());
  const config = {
    providers: { local: { baseUrl: `http://127.0.0.1:${server.address().port}/v1` } },
    prices: { "local/small": { input: 100, output: 0 } },
  };
  return { "docket.config.yaml": config };
}

test("it answers what is like its cases, and passes on the rest", async () => {
  const { code, json, file } = await learnFrom(tickets(600, { hard: 0.2 }), {
    flags: ["--seed", "2"],
  });
  expect(code).toBe(0);
  expect(json()).toMatchObject({ cases: 600, file: "t.learned" });
  expect(json().share).toBeGreaterThan(0.7);
  expect(json().interval[0]).toBeGreaterThanOrEqual(0.95);

  const fresh = tickets(200, { seed: 2 });
  const { output, models } = await runWith(file, TRIAGE, {
    texts: fresh.map(({ text }) => text),
  });
  const local = [...fresh.keys()].filter((at) => models[at] === "learned/t.learned");
  expect(local.length).toBeGreaterThan(180);
  const right = local.filter((at) => output[at].topic === fresh[at].expected);
  expect(right.length / local.length).toBeGreaterThanOrEqual(0.95);

  const texts = [
    "",
    "?!",
    "Wo ist mein Paket geblieben",
    "荷物が届きません",
    "My cat swallowed money and sleeps all day long",
  ];
  expect((await runWith(file, TRIAGE, { texts })).models).toEqual(texts.map(() => "real"));
});

test("a near miss asks for few more cases", async () => {
  // With this seed, the first threshold that is tried is too low.
  const { code, json } = await learnFrom(tickets(600, { hard: 0.2 }));
  expect([code, json().moreCases]).toEqual([1, 150]);
});

test("a server's runs go to a learned judge first, and to the real one for an audit", async () => {
  const { cwd } = await learnFrom(tickets(300));
  const input = { texts: [tickets(300)[0].text, "?!"] };
  async function modelsWith(audit) {
    const flags = ["--host", "host.mjs", "--learned", "t.learned", "--audit", audit];
    const server = await listening(["serve", "flow.json", ...flags], { cwd });
    const route = `POST /v1/workflows/${TRIAGE.name}/runs?wait=30`;
    await send(server.url, route, { runId: audit, input });
    const stream = await (await fetch(new URL(`/v1/runs/${audit}/events`, server.url))).text();
    const events = stream.match(/(?<=^data: ).*/gm).map((line) => JSON.parse(line));
    return events.flatMap(({ reply }) => reply?.model ?? []).sort();
  }
  expect(await modelsWith("0")).toEqual(["learned/t.learned", "real"]);
  expect(await modelsWith("1")).toEqual(["real", "real"]);
});

test("the same cases give the same bytes, and a damaged file is an error", async () => {
  const [first, second] = [await learnFrom(tickets(300)), await learnFrom(tickets(300))];
  const text = readFileSync(first.file, "utf8");
  expect(readFileSync(second.file, "utf8")).toBe(text);
  for (const damaged of [text.slice(0, 999), text.replace('"target":0.95', '"target":0.5'), "{}"]) {
    writeFileSync(first.file, damaged);
    expect(() => learnedJudge(first.file, async () => ({ value: 1 }))).toThrow(
      /t\.learned is damaged/,
    );
  }
  const refused = await docket([...LEARN, "--cases", "cases.json", "-o", "cases.json"], {
    cwd: first.cwd,
  });
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("is not replaced")]);
});

test.each([
  ["too few cases", tickets(40)],
  ["labels that are noise", tickets(600, { noise: 1 })],
  [
    "noise that is repeated with small changes",
    tickets(200, { noise: 1 }).flatMap(({ text, expected }, at) =>
      [text, `${text.toUpperCase()}!`, `${text} #${at}`, `Hi ${text}`].map((it) => ({
        text: it,
        expected,
      })),
    ),
  ],
])("%s give no model", async (_, cases) => {
  const { code, json, file } = await learnFrom(cases);
  expect([code, existsSync(file)]).toEqual([1, false]);
  expect(json().moreCases).toBeGreaterThan(0);
});

test("it learns several questions of a structured state, in a script without spaces", async () => {
  const [angry, calm] = ["怒最悪酷許苦情", "感謝嬉素晴助安"];
  const cases = tickets(500).map(({ text }, at) => {
    const letters = [...text].map((letter) =>
      String.fromCodePoint(0x3041 + (letter.charCodeAt(0) % 40)),
    );
    const mood = [...(at % 2 ? angry : calm)].slice(at % 4, (at % 4) + 3);
    const amount = at % 3 === 0 ? 5 + (at % 7) : 900 + at;
    const ticket = { text: letters.toSpliced(at % 9, 0, ...mood).join(""), amount };
    return { ticket, expected: { angry: at % 2 === 1, size: at % 3 === 0 ? 0 : 2 } };
  });
  const properties = {
    angry: { type: "boolean", description: "Angry?" },
    size: { type: "integer", description: "How large?", criteria: ["small", "medium", "large"] },
  };
  const judge = {
    node: "judge",
    label: "triage",
    state: ["ticket"],
    out: { type: "object", properties },
  };
  const flow = document(judge, { result: "{triage}" });
  const { file } = await learnFrom(cases, { flow });
  for (const { ticket, expected } of cases.slice(0, 6)) {
    expect(await runWith(file, flow, { ticket })).toMatchObject({
      output: expected,
      models: ["learned/t.learned"],
    });
  }
});

test("it learns a router, whose `unsure` does not divert its answers", async () => {
  const branches = Object.fromEntries(
    Object.keys(TOPICS).map((name) => [
      name,
      { criteria: `About ${name}.`, body: { node: "code", label: name, code: "() => 1" } },
    ]),
  );
  const unsure = { below: 0.95, branch: "account" };
  const router = {
    node: "router",
    label: "triage",
    as: "route",
    instructions: "Which?",
    state: ["text"],
    branches,
    unsure,
  };
  const flow = document(router, { result: "{route.taken}" });
  const { file } = await learnFrom(tickets(300), { flow });
  const { text, expected } = tickets(9, { seed: 3 }).find((ticket) => ticket.expected === "refund");
  expect(await runWith(file, flow, { text })).toMatchObject({
    output: expected,
    models: ["learned/t.learned"],
  });
});

test("the whole loop: run, learn from the runs, deploy, check, and learn again", async () => {
  const cwd = folder({ "flow.json": TRIAGE, "host.mjs": HOST });
  await runTickets(cwd, tickets(500, { hard: 0.2 }));
  const learned = await docket(
    [
      "learn",
      "flow.json",
      "--node",
      "triage",
      "--from-runs",
      "-o",
      "t.learned",
      "--html",
      "l.html",
    ],
    { cwd },
  );
  expect(learned.stdout).toMatch(
    /agreement and not accuracy[\s\S]*saved about \$[34]\.\d\d of \$5\.00/,
  );
  expect(learned.stderr).toContain("Training: 100%");
  expect(readFileSync(join(cwd, "l.html"), "utf8")).toContain("<svg");
  const check = async (...flags) => {
    const { code, json } = await docket(["learn", "--check", "t.learned", "--json", ...flags], {
      cwd,
    });
    return [json().outcome, code];
  };
  expect(await check()).toEqual(["too-few-cases", 0]);

  writeFileSync(join(cwd, "docket.config.yaml"), "learned: [t.learned]");
  const traffic = tickets(400, { seed: 2, hard: 0.05 });
  const { usage } = (
    await runTickets(cwd, traffic, ["--audit", "0.5", "--run-id", "deployed"])
  ).json();
  expect(usage.costUsd).toBeGreaterThan(1.6);
  expect(usage.costUsd).toBeLessThan(2.6);
  expect((await docket(["show", "last"], { cwd })).stdout).toContain("learned/t.learned");
  expect(await check()).toEqual(["holds", 0]);
  const again = await docket([...LEARN, "--from-runs", "-o", "next.learned"], { cwd });
  expect(again.json().cases).toBe(500 + Math.round(usage.costUsd * 100));

  await runTickets(cwd, tickets(100, { seed: 3 }), ["--audit", "1"], { DRIFTED: "1" });
  expect(await check()).toEqual(["broken", 1]);
  expect(await check("--limit", "1", "--after", "last")).toEqual(["holds", 0]);

  writeFileSync(join(cwd, "docket.config.yaml"), "");
  const reused = (await runTickets(cwd, traffic, ["--reuse", "deployed"])).json();
  expect(reused.usage.costUsd).toBeCloseTo(4 - usage.costUsd);
});

test("what a learned judge passed on because it was unsure never calibrates the next", async () => {
  const { cwd } = await learnFrom(tickets(300));
  const foreign = tickets(400, { seed: 4 }).map(({ text }) => ({
    text: `${text} ${[...text].reverse().join("")}`,
  }));
  await runTickets(cwd, foreign, ["--learned", "t.learned", "--audit", "0"]);
  const { code, json } = await docket([...LEARN, "--from-runs"], { cwd });
  expect([code, json().cases, json().heldOut, json().trainOnly]).toEqual([1, 400, 0, 400]);
});

test("a changed question is said once, and goes to the real judge", async () => {
  const { cwd } = await learnFrom(tickets(300));
  writeFileSync(join(cwd, "flow.json"), JSON.stringify(TRIAGE).replace("About what?", "On what?"));
  const { json, stderr } = await runTickets(cwd, tickets(5), ["--learned", "t.learned"]);
  expect(json().usage.costUsd).toBe(0.05);
  expect(stderr.match(/t\.learned no longer applies/g)).toHaveLength(1);
  expect(stderr).toMatch(/^warning: .*t\.learned no longer applies/m);
  expect(stderr).not.toContain("--trace-warnings");

  writeFileSync(
    join(cwd, "rows.json"),
    JSON.stringify(tickets(3).map(({ text }) => ({ texts: [text] }))),
  );
  const command = "batch flow.json --inputs rows.json --host host.mjs --learned t.learned";
  const batch = await docket(command.split(" "), { cwd });
  expect(batch.stderr.match(/t\.learned no longer applies/g)).toHaveLength(1);
});

test("no saving is claimed on requests that are unlike its cases", async () => {
  const cases = tickets(600);
  const { cwd } = await learnFrom(cases);
  const foreign = ["Wo ist mein Paket?", "我的包裹在哪里"].map((text) => ({ text }));
  await runTickets(cwd, [cases[0], ...foreign]);
  const again = await docket([...LEARN, "--cases", "cases.json", "--audit", "0"], { cwd });
  const { share, savings } = again.json();
  expect(savings).toEqual({
    requests: 3,
    spentUsd: 0.03,
    savedUsd: expect.closeTo(0.01 * share, 6),
  });
});

test("cases that a model labelled are counted", async () => {
  const cases = tickets(300).map((ticket, at) => ({
    ...ticket,
    $labels: at < 100 ? "model-labelled" : "",
  }));
  expect((await learnFrom(cases)).json().modelLabelled).toBe(100);
});

test("embeddings are used and paid for, and the real judge answers without them", async () => {
  // The labels follow nothing that is in the words, only what this server knows.
  const cases = tickets(400, { noise: 1 });
  const known = new Map(cases.map(({ text, expected }) => [text, expected]));
  let isDown = false;
  const files = await embeddingServer(
    (text) =>
      Object.keys(TOPICS).flatMap((topic) => Array(16).fill(Number(known.get(text) === topic))),
    () => (isDown ? 503 : 200),
  );
  const { cwd, json } = await learnFrom(cases, { files, flags: ["--embeddings", "local/small"] });
  expect(json()).toMatchObject({ usage: { inputTokens: 4000, costUsd: expect.closeTo(0.4) } });
  expect(json().share).toBeGreaterThan(0.8);

  const flags = ["--learned", "t.learned", "--audit", "0"];
  const some = cases.slice(0, 10);
  const { output, usage } = (await runTickets(cwd, some, flags)).json();
  // An embedding has 10 tokens and costs $0.001, and the real judge $0.01.
  const passedOn = Math.round((usage.costUsd - usage.inputTokens * 1e-4) / 0.01);
  expect(passedOn).toBeLessThanOrEqual(2);
  expect(usage.inputTokens).toBeGreaterThanOrEqual(10 * (some.length - passedOn));
  // Only the real judge, which goes by the words, may be wrong.
  const wrong = some.filter(({ expected }, at) => output[at].topic !== expected);
  expect(wrong.length).toBeLessThanOrEqual(passedOn);

  const again = [...LEARN, "--cases", "cases.json", "--embeddings", "local/small", "--audit", "0"];
  await runTickets(cwd, some);
  const { share, savings } = (await docket(again, { cwd })).json();
  // Only the requests that are like its cases were embedded.
  expect(savings.savedUsd).toBeCloseTo((usage.inputTokens / 10) * (0.01 * share - 0.001), 6);

  isDown = true;
  const down = await runTickets(cwd, cases.slice(0, 2), flags);
  expect(down.json().usage.costUsd).toBe(0.02);
  expect(down.stderr).toContain("got no embedding");
});

test("with embeddings it learns options that are each several clusters", async () => {
  // A subject lies on both sides of the center, so no row of weights tells it. The words tell nothing.
  const random = new Random(1);
  const all = tickets(700).map(({ text }) => {
    const [subject, side] = [random.pick([0, 1, 2, 3]), random.pick([-1, 1])];
    const embedding = Array.from({ length: 32 }, (_, at) =>
      at === subject ? side : random.pick([-0.05, 0, 0.05]),
    );
    // No case has the size 1.
    return { text, embedding, expected: { angry: subject % 2 === 1, size: subject < 2 ? 0 : 2 } };
  });
  const [cases, fresh] = [all.slice(0, 600), all.slice(600)];
  const embeddings = new Map(all.map(({ text, embedding }) => [text, embedding]));
  const properties = {
    angry: { type: "boolean", description: "Angry?" },
    size: { type: "integer", description: "How large?", criteria: ["small", "medium", "large"] },
  };
  const body = { ...TRIAGE.steps.body, out: { type: "object", properties } };
  const flow = { ...TRIAGE, steps: { ...TRIAGE.steps, body } };
  const files = await embeddingServer((text) => embeddings.get(text));
  const learn = () =>
    learnFrom(
      cases.map(({ text, expected }) => ({ text, expected })),
      { flow, files, flags: ["--embeddings", "local/small"] },
    );
  const { code, file } = await learn();
  expect(code).toBe(0);
  expect(readFileSync((await learn()).file, "utf8")).toBe(readFileSync(file, "utf8"));

  const texts = fresh.map(({ text }) => text);
  const runEmbedding = (embeddingOf) =>
    runWith(
      file,
      flow,
      { texts },
      { audit: 0, embed: async (_, [text]) => ({ embeddings: [embeddingOf(text)] }) },
    );
  const { output, models } = await runEmbedding((text) => embeddings.get(text));
  const local = [...fresh.keys()].filter((at) => models[at] === "learned/t.learned");
  expect(local.length).toBeGreaterThan(80);
  expect(local.map((at) => output[at])).toEqual(local.map((at) => fresh[at].expected));

  for (const useless of [[], [1], Array(32).fill(Number.NaN)]) {
    expect((await runEmbedding(() => useless)).models).toEqual(texts.map(() => "real"));
  }
});
