// A page from `docket eval --node --html`, opened from disk in each browser.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { judgeNode, oneOf } from "../evaluation/judges.js";
import { docket } from "../support/cli.js";
import { document } from "../support/workflows.js";
import { BROWSERS } from "./browsers.js";

const STEM = "退款申请处理进度查询与相关费用说明以及后续跟进事项的客户咨询之";
const LABELS = [
  `${STEM}国内订单`,
  `${STEM}海外订单`,
  "card_payment_wrong_exchange_rate_".repeat(2),
];
const CASES = Array.from({ length: 9 }, (_, at) => ({
  policy: "Refunds take a month. ".repeat(100),
  text: `Question ${at}: where is my parcel?`,
  expected: LABELS[at % 3],
}));
const HOST = `export default { judge: async () => ({ value: { topic: "${LABELS[0]}" } }) };`;

let url;
beforeAll(async () => {
  const cwd = mkdtempSync(join(tmpdir(), "docket-test-"));
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  const node = judgeNode({ topic: oneOf(...LABELS) }, { state: ["policy", "text"] });
  write("flow.json", JSON.stringify(document([node])));
  write("cases.json", JSON.stringify(CASES));
  write("host.mjs", HOST);
  const command =
    "eval flow.json --node triage --cases cases.json --host host.mjs --html page.html";
  await docket(command.split(" "), { cwd });
  url = pathToFileURL(join(cwd, "page.html")).href;
  return () => rmSync(cwd, { recursive: true });
});

describe.each(Object.keys(BROWSERS))("in %s", (name) => {
  let page;
  beforeAll(async () => {
    const browser = await BROWSERS[name]();
    page = await browser.newPage();
    await page.goto(url);
    return () => browser.close();
  });

  test.each([960, 1920])(
    "at %i px a case is wide, and no figure or label is hidden",
    async (width) => {
      await page.setViewport({ width, height: 900 });
      expect(await page.$eval(".cases dd", (text) => text.offsetWidth)).toBeGreaterThan(600);
      const scrolled = await page.$$eval("html, .scroll, .cases", (boxes) =>
        boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className),
      );
      expect(scrolled).toEqual([]);
      const inSight = await page.$eval(".matrix", (matrix) =>
        [...matrix.querySelectorAll("text")]
          .filter(
            (text) => text.getBoundingClientRect().left >= matrix.getBoundingClientRect().left,
          )
          .map((text) => text.textContent),
      );
      expect(inSight).toEqual(expect.arrayContaining(LABELS.map((it, at) => `${it} (${at + 1})`)));
    },
  );

  test("a confused pair leads to its cases, and back to all", async () => {
    const shown = () =>
      page.$$eval(".cases > article", (cases) =>
        cases.filter((it) => it.checkVisibility()).map((it) => it.querySelector("dd").textContent),
      );
    await page.click(".matrix a");
    await expect.poll(shown).toEqual([1, 4, 7].map((at) => CASES[at].text));
    expect(await (await page.$(".filter:target")).isIntersectingViewport()).toBe(true);
    await page.click(".filter:target a");
    await expect.poll(shown).toHaveLength(6);
    await page.click("tr:last-child a");
    await expect.poll(shown).toEqual([2, 5, 8].map((at) => CASES[at].text));
  });
});
