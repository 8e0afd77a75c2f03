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
    // Firefox ESR has no command to emulate a colour scheme.
    page = await browser.newPage({ viewport: { width: 1500, height: 950 }, colorScheme: null });
    page.on("pageerror", (error) => errors.push(error.message));
    page.setDefaultTimeout(45_000);
    await page.goto(url);
  });
  afterAll(async () => {
    await browser?.close();
    expect(errors).toEqual([]);
  });

  const row = (address) => page.locator(`.row[data-address="${address}"]`);
  const box = (id) => page.locator(`[data-box="${id}"]`);
  const texts = (selector) => page.locator(selector).allTextContents();
  const section = (title) => page.locator(`.section:has(> h3:text-is("${title}"))`);
  const filter = (words) => page.getByLabel("Filter").fill(words);
  async function select(address) {
    await filter(address);
    await row(address).click();
    await page.locator(`.facts dd:text-is("${address}")`).waitFor();
    await filter("");
    if (process.env.SHOTS)
      await page.screenshot({
        path: `${process.env.SHOTS}/${name}-${address.replace(/\W/g, "")}.png`,
      });
  }

  test("a judge below its threshold is rejected, and so is an item below a sift's", async () => {
    await select("writer/$review[1]/tone");
    expect(await row("writer/$review[1]/tone").textContent()).toMatch(
      /↺.*80%, needed 90%: rejected/,
    );
    expect(await texts(".option.chosen span:first-child")).toEqual(["no"]);
    expect(await box("tone").getAttribute("class")).toContain("rejected");
    await select("useful");
    expect(await texts(".verdict")).toEqual([
      "✓ 97%, needed 90%: kept",
      "↺ 80%, needed 90%: rejected",
    ]);
  });

  test("an assertion that rejects has a row with its reason, and is marked in the graph", async () => {
    await box("writer/$check[0]").click();
    expect(await page.locator('.row[aria-selected="true"]').textContent()).toContain("Too short.");
    expect(await box("writer/$check[0]").getAttribute("class")).toContain("rejected");
  });

  test("a rejected review shows its draft, and what the next one changed", async () => {
    await select("writer/$review[1]");
    expect(await section("Draft").textContent()).toContain("We will not refund your order.");
    expect([await texts("del"), await texts("ins")]).toEqual([["not"], ["gladly"]]);
    await select("polish[0]");
    expect([await texts("del"), await texts("ins")]).toEqual([["blue"], ["red"]]);
  });

  test("Arabic runs from right to left, even if it opens with a Latin word", async () => {
    await select("arabic");
    const [first, later] = await section("Reply")
      .locator(".line")
      .evaluate((line) =>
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
    const reply = section("Reply");
    expect(await reply.textContent()).toMatch(/\\u001b\[31m\\u202eabcx+ \d+ more/);
    await reply.getByRole("button").click();
    expect(await reply.textContent()).toContain(`x${FAMILY} end`);
    await page.getByText("Exact reply").click();
    await page.locator(".details pre").waitFor();
    expect(await page.locator("#root").textContent()).not.toContain("\u202e");
  });

  test("delegates and items show what they work on, and the filter finds them by it", async () => {
    await filter("delegate topic-137");
    await expect.poll(() => texts(".row .subject")).toEqual(["…topic-137"]);
    await filter("firm-9100");
    await expect.poll(() => texts(".row .subject")).toEqual(["name: firm-9100"]);
    await select("all[1300]/each");
    expect(await section("Item all[1300]").textContent()).toContain("firm-9100");
  });

  test("a turn reads in the order in which it was said", async () => {
    await select("writer/$turn[1]");
    expect(await texts(".details h3")).toEqual([
      ...["Instructions", "State it saw", "Earlier reply", "Feedback it got", "Reply"],
      "The call of turn 1",
    ]);
  });

  test("the arrow keys move the timeline after a click on the graph", async () => {
    await box("arabic").click();
    await page.keyboard.press("ArrowDown");
    await expect.poll(() => texts(".details h2")).toEqual(["hostile"]);
  });

  test("the graph shows limits, delegates, whole conditions, and which review escalated", async () => {
    const says = async (id) => (await box(id).locator("text").allTextContents()).join("");
    expect(await says("writer")).toContain("up to 3 reviews");
    expect(await says("writer/$check[0]")).toContain(CONDITION);
    expect(await says("lead/$delegate[scout]")).toBe("scoutdelegate×200");
    expect(await box("writer/$exhausted[3]").getAttribute("class")).toContain("unreached");
    expect(await box("polish/$exhausted[2]").getAttribute("class")).toContain("escalated");
  });
});
