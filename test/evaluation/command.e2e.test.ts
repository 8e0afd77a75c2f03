import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { docket, folder } from "../support/cli.js";
import { document } from "../support/workflows.js";
import { judgeNode, oneOf, TOPIC } from "./judges.js";

// It answers with the text's first word, and fails for a text that is listed in down.txt.
const HOST = `
import { appendFileSync, readFileSync } from "node:fs";
export default {
  async judge({ state: { text } }) {
    appendFileSync("asked.txt", text + "\\n");
    const [how, ...down] = readFileSync("down.txt", "utf8").split("\\n");
    if (down.includes(text) && how === "crash") process.kill(process.pid, "SIGKILL");
    if (down.includes(text)) throw new Error("HTTP 500");
    return { value: { topic: text.split(" ")[0] } };
  },
};`;

function project(rows = "refund a,refund\nother b,other\nother c,refund", node = TOPIC) {
  const cwd = folder({
    "flow.json": document([node]),
    "cases.csv": `text,expected\n${rows}`,
    "host.mjs": HOST,
    "down.txt": "",
    "asked.txt": "",
  });
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  const command = (line) => docket(line.split(" "), { cwd });
  return {
    read,
    command,
    evaluate: (flags) =>
      command(`eval flow.json --node triage --cases cases.csv --host host.mjs ${flags}`.trim()),
    setDown: (...lines) => writeFileSync(join(cwd, "down.txt"), lines.join("\n")),
    asked: () => read("asked.txt").split("\n").slice(0, -1),
  };
}

test("a wrong answer exits with 1, unless the minimum accuracy is met", async () => {
  const { evaluate, asked } = project();
  const strict = await evaluate("--target-accuracy 0.95");
  expect(strict.code).toBe(1);
  expect(strict.stdout).toContain("topic: accuracy 66.7% (2 of 3), 95% interval 20.8% to 93.9%");
  expect(strict.stdout).toContain("expected refund, answered other\n        row 4: other c");
  expect(strict.stdout).toContain("Too few cases to tell");
  expect(strict.stdout).toContain("Failed: topic 66.7% (minimum 100% without --min-accuracy);");

  const lenient = await evaluate("--min-accuracy 0.6 --reuse last --against last --json");
  expect(lenient.code).toBe(0);
  expect(lenient.json()).toMatchObject({
    cases: 3,
    errors: 0,
    questions: { topic: { accuracy: 2 / 3, macroF1: 2 / 3, comparison: { paired: 3 } } },
  });
  expect(asked()).toHaveLength(3);
});

test.each([
  ["--min-accuracy 95", "must be from 0 to 1, but is 95"],
  ["--repeat twice", "It must be a number"],
  ["--expected gold", 'no column "gold"'],
])("%s exits with 2 before any call", async (flags, message) => {
  const { evaluate, asked } = project();
  const { code, stderr } = await evaluate(flags);
  expect([code, asked()]).toEqual([2, []]);
  expect(stderr).toContain(message);
});

test("resume asks again only where there was an error, and writes the reports again", async () => {
  const { evaluate, command, setDown, asked, read } = project();
  setDown("fail", "other b");
  const first = await evaluate("--run-id one --min-accuracy 0.1 --junit out/junit.xml");
  expect(first.code).toBe(1);
  expect(first.stdout).toContain("row 3: adapter_error: HTTP 500");
  expect(first.stderr).toContain("docket resume one");
  expect(read("out/junit.xml")).toContain('<testsuites tests="3" failures="1" errors="1">');

  setDown();
  const second = await command("resume one --json");
  expect(second.code).toBe(0);
  expect(second.json()).toMatchObject({ runId: "one", errors: 0, usage: { judgeRequests: 3 } });
  expect(read("out/junit.xml")).toContain('failures="1" errors="0"');

  expect((await command("resume one")).stdout).toContain("Passed: topic 66.7%");
  expect(asked().slice(3)).toEqual(["other b"]);
});

test("resume finishes an evaluation that was killed, or that ran out of budget", async () => {
  const { evaluate, command, setDown, asked } = project();
  setDown("crash", "other b");
  await evaluate("--concurrency 1 --budget judgeRequests=2");
  setDown();
  const short = await command("resume last");
  expect([short.code, short.stdout]).toEqual([1, ""]);
  expect(short.stderr).toContain("--budget judgeRequests=LIMIT");

  const whole = await command("resume last --budget judgeRequests=3 --json");
  expect(whole.json()).toMatchObject({ errors: 0, questions: { topic: { correct: 2 } } });
  expect(asked()).toEqual(["refund a", "other b", "other b", "other c"]);
});

test("markup and control characters in cases and labels stay text in every report", async () => {
  const [label, text] = ["<b>&", "<script>alert(1)</script>\u001b[2J"];
  const node = judgeNode({ topic: oneOf(label, "other") });
  const { evaluate, read } = project(`other ${text},${label}`, node);
  const { stdout } = await evaluate("--html page.html --junit junit.xml");
  expect(stdout).toContain("<script>alert(1)</script>\\u001b[2J");
  expect(read("junit.xml")).toContain("expected &quot;&lt;b&gt;&amp;&quot;");
  const page = read("page.html");
  expect(page).toContain("&lt;script&gt;alert(1)&lt;/script&gt;");
  expect(page).not.toMatch(/<script|<b>&|NaN|undefined/);
  for (const chart of ["Confusion matrix", "Reliability diagram", "Threshold curve"])
    expect(page).toContain(`role="img" aria-label="${chart}"`);
});

test("the page of an evaluation that has only errors lists them", async () => {
  const { evaluate, setDown, read } = project("other a,other");
  setDown("fail", "other a");
  await evaluate("--html page.html --target-accuracy 0.9 --repeat 2");
  expect(read("page.html")).toContain("HTTP 500");
  expect(read("page.html")).not.toMatch(/NaN|undefined|Infinity/);
});

test("an evaluation is not recorded as a scenario, which could never pass", async () => {
  const { evaluate, command } = project();
  await evaluate("");
  const { code, stdout, stderr } = await command("record last");
  expect([code, stdout, stderr]).toEqual([2, "", expect.stringContaining("it is an evaluation")]);
});
