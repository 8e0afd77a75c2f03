// A page from `docket show --html`, opened from disk in each browser.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { docket } from "../support/cli.js";
import { RUN } from "../support/sample-run.js";
import { agentNode, document } from "../support/workflows.js";
import { BROWSERS } from "./browsers.js";

const ARABIC = "Docket أداة تشغّل المهام مع Temporal وتحفظ النتائج.";
const FAMILY = "👨‍👩‍👧";
const HOSTILE = `\u001b[31m\u202eabc${"x".repeat(787)}${FAMILY} end`;
const CONDITION = "writer.length > 20 && writer != 'a sentence that makes this long'";
const yesOrNo = (name) => ({
  type: "object",
  required: [name],
  properties: { [name]: { type: "boolean", description: `Is it ${name}?` } },
});

const STEPS = [
  agentNode("writer", {
    verify: {
      maxReviews: 3,
      onExhausted: "escalate",
      checks: [
        { assert: CONDITION, feedback: "Too short." },
        { node: "judge", label: "tone", state: ["writer"], threshold: 0.9, out: yesOrNo("kind") },
      ],
    },
  }),
  {
    node: "sift",
    label: "useful",
    items: ["strong", "weak"],
    out: yesOrNo("relevant"),
    keep: { question: "relevant", atLeast: 0.9 },
  },
  agentNode("arabic"),
  agentNode("hostile"),
  agentNode("lead", { delegates: ["scout"], maxTasks: 200, maxToolCalls: 200 }),
  {
    node: "code",
    label: "list",
    code: "s => ({ firms: Array.from({ length: 2000 }, (_, i) => ({ name: 'firm-' + i * 7 })) })",
  },
  {
    node: "map",
    label: "all",
    items: "{firms}",
    itemErrorsAs: "errors",
    body: {
      node: "code",
      label: "each",
      code: "s => { if (s.item.name === 'firm-9100') throw new Error('No.'); return 1; }",
    },
  },
  {
    node: "verify",
    label: "polish",
    maxReviews: 2,
    onExhausted: "escalate",
    body: { node: "code", label: "note", code: "s => s.feedback ? 'a red car' : 'a blue car'" },
    checks: [{ assert: "note == 'a bus'", feedback: "Not a bus." }],
  },
];

const HOST = `
const drafts = ["Too brief.", "We will not refund your order.", "We will gladly refund your order."];
const noul = (noul) => ({ type: "noul", noul });
const task = (_, i) => ({ id: "t" + i, name: "task", args: {
  agent: "scout", description: "Read the whole report with care, and then look into topic-" + i } });
export default {
  judge: async ({ label, state }) => ({ answers: label === "tone"
    ? { kind: noul(state.writer.includes("gladly") ? 0.95 : 0.8) }
    : { "item_0.relevant": noul(0.97), "item_1.relevant": noul(0.8) } }),
  async agent({ label, history }) {
    if (label === "writer") return { value: drafts[history.length] };
    if (label === "lead" && history.length === 0) return { toolCalls: Array.from({ length: 200 }, task) };
    return { value: ${JSON.stringify({ arabic: ARABIC, hostile: HOSTILE })}[label] ?? "done" };
  },
};`;

let url;
beforeAll(async () => {
  const cwd = mkdtempSync(join(tmpdir(), "docket-test-"));
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  write("flow.json", JSON.stringify(document(STEPS, { agents: ["scout.md"] })));
  write("scout.md", "---\nname: scout\ndescription: Looks things up.\n---\nFind facts.\n");
  write("host.mjs", HOST);
  const { stdout } = await docket(RUN, { cwd });
  expect(stdout).toContain("Still rejected after 2 reviews");
  await docket(["show", "last", "--html", "run.html"], { cwd });
  url = pathToFileURL(join(cwd, "run.html")).href;
  return () => rmSync(cwd, { recursive: true });
});

describe.each(Object.keys(BROWSERS))("in %s", (name) => {
  let browser;
  let page;
  const errors: string[] = [];
  beforeAll(async () => {
    browser = await BROWSERS[name]();
    page = await browser.newPage();
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(url);
  });
  afterAll(async () => {
    await browser?.close();
    expect(errors).toEqual([]);
  });

  const row = (address) => `.row[data-address="${address}"]`;
  const box = (id) => `[data-box="${id}"]`;
  const section = (title) => `::-p-xpath(//section[h3="${title}"])`;
  const texts = (selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent));
  const text = async (selector) => (await texts(selector)).join("");
  const classOf = (id) => page.$eval(box(id), (it) => it.getAttribute("class"));
  const soon = (read) => expect.poll(read, { timeout: 30_000 });
  const click = async (selector) => (await page.waitForSelector(selector)).click();
  const filter = (words) =>
    page.$eval(
      "[type=search]",
      (input, value) => Object.assign(input, { value }).dispatchEvent(new Event("input")),
      words,
    );
  async function select(address) {
    await filter(address);
    await click(row(address));
    await soon(() => texts(".facts dd")).toContain(address);
    await filter("");
  }

  test("a judge below its threshold is rejected, and so is an item below a sift's", async () => {
    await select("writer/$review[1]/tone");
    expect(await text(row("writer/$review[1]/tone"))).toMatch(/↺.*80%, needed 90%: rejected/);
    expect(await texts(".option.chosen span:first-child")).toEqual(["no"]);
    expect(await classOf("tone")).toContain("rejected");
    await select("useful");
    expect(await texts(".verdict")).toEqual([
      "✓ 97%, needed 90%: kept",
      "↺ 80%, needed 90%: rejected",
    ]);
  });

  test("an assertion that rejects has a row with its reason, and is marked in the graph", async () => {
    await click(box("writer/$check[0]"));
    await soon(() => text('.row[aria-selected="true"]')).toContain(
      "assert · rejected · Too short.",
    );
    expect(await classOf("writer/$check[0]")).toContain("rejected");
  });

  test("a rejected review shows its draft, and what the next one changed", async () => {
    await select("writer/$review[1]");
    expect(await text(section("Draft"))).toContain("We will not refund your order.");
    expect([await texts("del"), await texts("ins")]).toEqual([["not"], ["gladly"]]);
    await select("polish[0]");
    expect([await texts("del"), await texts("ins")]).toEqual([["blue"], ["red"]]);
  });

  test("Arabic runs from right to left, even if it opens with a Latin word", async () => {
    await select("arabic");
    const [first, later] = await page.$eval(".details .line", (line) =>
      ["Docket", "Temporal"].map((word) => {
        const range = new Range();
        range.setStart(line.firstChild, line.textContent.indexOf(word));
        range.setEnd(line.firstChild, line.textContent.indexOf(word) + 1);
        return range.getBoundingClientRect().x;
      }),
    );
    expect(first).toBeGreaterThan(later);
  });

  test("control characters are escaped, and the fold leaves an emoji whole", async () => {
    await select("hostile");
    expect(await text(section("Reply"))).toMatch(/\\u001b\[31m\\u202eabcx+ \d+ more/);
    await click(".details .value button");
    await soon(() => text(section("Reply"))).toContain(`x${FAMILY} end`);
    await click("summary::-p-text(Exact reply)");
    await page.waitForSelector(".details pre");
    expect(await text("#root")).not.toContain("\u202e");
  });

  test("delegates and items show what they work on, and the filter finds them by it", async () => {
    await filter("delegate topic-137");
    await soon(() => texts(".row .subject")).toEqual(["…topic-137"]);
    await filter("firm-9100");
    await soon(() => texts(".row .subject")).toEqual(["name: firm-9100"]);
    await select("all[1300]/each");
    expect(await text(section("Item all[1300]"))).toContain("firm-9100");
  });

  test("a turn reads in the order in which it was said", async () => {
    await select("writer/$turn[1]");
    expect(await texts(".details h3")).toEqual([
      ...["Instructions", "State it saw", "Earlier reply", "Feedback it got", "Reply"],
      "The call of turn 1",
    ]);
  });

  test("the arrow keys move the timeline after a click on the graph", async () => {
    await click(box("arabic"));
    await soon(() => texts(".details h2")).toEqual(["arabic"]);
    await page.keyboard.press("ArrowDown");
    await soon(() => texts(".details h2")).toEqual(["hostile"]);
  });

  test("the graph shows limits, delegates, whole conditions, and which review escalated", async () => {
    const says = (id) => text(`${box(id)} text`);
    expect(await says("writer")).toContain("up to 3 reviews");
    expect(await says("writer/$check[0]")).toContain(CONDITION);
    expect(await says("lead/$delegate[scout]")).toBe("scoutdelegate×200");
    expect(await classOf("writer/$exhausted[3]")).toContain("unreached");
    expect(await classOf("polish/$exhausted[2]")).toContain("escalated");
  });
});
