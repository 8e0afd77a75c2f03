import { PassThrough } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { expect, test, vi } from "vitest";
import { load, run } from "../../src/index.js";
import { formatDuration, outcomeOf } from "../../src/runs/tree/describe.js";
import { RunTree } from "../../src/runs/tree/tree.js";
import { frame } from "../../src/terminal/frame.js";
import { LiveDisplay } from "../../src/terminal/live.js";
import { docket } from "../support/cli.js";
import { DESK, fanOut, MARKUP, project, RUN } from "../support/sample-run.js";
import { agentNode, runSteps } from "../support/workflows.js";

function treeOf(events) {
  const tree = new RunTree();
  for (const event of events) tree.add(event);
  return tree;
}

test("without a terminal, progress is plain lines on stderr, and --quiet leaves them out", async () => {
  const [loud, quiet] = await Promise.all(
    [[], ["--quiet"]].map((flags) => docket([...RUN, ...flags], { cwd: project(DESK) })),
  );
  expect(loud.stderr).toContain("● triage  router  → refund (confidence 0.80)  real-model\n");
  expect(loud.stderr).toContain("● investigate  agent  asked-for\n");
  expect(loud.stderr).toContain("↺ writer/$review[0]  rejected  Not a draft, please.");
  expect(loud.stderr).toContain("✓ writer  agent  2 reviews  real-model  220 tokens  $0.0200");
  expect(loud.stderr).not.toContain("\u001b");
  expect(quiet.stderr).not.toContain("writer");
});

test("a large map reports tenths and failures, and not every item", async () => {
  const { stderr } = await docket(RUN, { cwd: project(fanOut(100)) });
  expect(stderr).toContain("● all  map  50/100, 1 failed");
  expect(stderr).toMatch(/✗ all\[7\]\/each.*<b>bold<\/b>\\u001b\[31m/);
  expect(stderr.split("\n").length).toBeLessThan(20);
});

test("the live picture of 10,000 items fits 80 columns, and shows what runs and what failed", async () => {
  const body = agentNode("each", { state: ["item"], model: "some-model" });
  const map = { node: "map", label: "all", items: "{ids}", itemErrorsAs: "errors", body };
  const agent = async ({ state }) => {
    if (state.item === 3) throw new Error(`${MARKUP}\n`.repeat(5));
    return { value: "ok", usage: { inputTokens: 1000 } };
  };
  const input = { ids: Array.from({ length: 10_000 }, (_, index) => index) };
  const { events } = await runSteps([map], { input, host: { agent } });
  const tree = treeOf(
    events.slice(0, events.findIndex(({ address }) => address === "all[5000]/each/$turn[0]") + 1),
  );
  const lines = frame(tree, tree.now, { colour: false, width: 80 }, 22);
  const picture = lines.join("\n");
  expect(picture).toMatch(/all {2}map {2}━+─+ {2}\d,\d{3}\/10,000, 1 failed/);
  expect(picture).toContain("item 5000 › each  agent  some-model");
  expect(picture).toContain("✗ item 3 › each");
  expect(picture).toContain("adapter_error: </script>");
  expect(lines.length).toBeLessThanOrEqual(22);
  expect(lines.filter((line) => line.length >= 81 || /\p{Cc}/u.test(line))).toEqual([]);
  expect(frame(tree, tree.now, { colour: false, width: 30 }, 4)).toHaveLength(4);
});

test.each([true, false])(
  "the display redraws, and colours only where it may (%s)",
  async (colour) => {
    const { events } = await runSteps([agentNode("only")], {
      host: { agent: async () => ({ value: "" }) },
    });
    const terminal = Object.assign(new PassThrough(), { isTTY: true, hasColors: () => colour });
    let written = "";
    terminal.on("data", (chunk) => {
      written += chunk;
    });
    const tree = treeOf(events.slice(0, 3));
    const display = new LiveDisplay(tree, terminal as never, []);
    await vi.waitFor(() => expect(written).toContain("only"), 20_000);
    terminal.write("the host's own line\n");
    // The picture is erased first, so that the next one does not overwrite the line.
    expect(written.slice(written.lastIndexOf("only"))).toContain("\u001b[2K");
    for (const event of events.slice(3)) tree.add(event);
    display.close();
    expect(stripVTControlCharacters(written)).toMatch(/✓ only {2}agent {2}\S+\n$/);
    expect(written.includes("\u001b[32m")).toBe(colour);
  },
);

test("the time before a resume is left out of the clock", () => {
  const start = (time, resumed) => ({
    type: "run.start",
    address: "",
    workflow: "w",
    resumed,
    time,
  });
  const end = (time) => ({ type: "run.end", address: "", status: "waiting", time });
  expect(treeOf([start(0, false), end(20), start(9000, true), end(9030)]).root.end).toBe(50);
});

test("durations round into the next unit", () => {
  expect([999.6, 59_960, 3_599_700].map(formatDuration)).toEqual(["1.0s", "1m 0s", "1h 0m"]);
});

test("a delegate that runs out of turns has failed, even if the script that started it goes on", async () => {
  const cwd = project([agentNode("lead", { tools: ["eval"], delegates: ["scout"], maxTasks: 1 })]);
  const code = 'await task({ agent: "scout", description: "Look." }).catch(() => "none")';
  const call = (name, args) => ({ toolCalls: [{ id: "a", name, args }] });
  const agent = async ({ label, history }) => {
    if (label === "scout") return call("lookup", {});
    return history.length === 0 ? call("eval", { code }) : { value: "done" };
  };
  const tree = new RunTree();
  const host = { agent, tools: { lookup: { run: () => null } } };
  await run(await load(`${cwd}/flow.json`), {}, { host, onEvent: (event) => tree.add(event) });
  expect(tree.entries.get("lead/$turn[0]/$tool[0]")).toMatchObject({
    label: "eval",
    status: "complete",
    children: [{ label: "scout", status: "failed" }],
  });
});

test.each([
  ["refund", "→ other (unsure of refund, confidence 0.20)"],
  ["other", "→ other (unsure, confidence 0.20)"],
])("an unsure router that chose %s reads %s", (chosen, words) => {
  const route = { chosen, taken: "other", fallback: true, confidence: 0.2 };
  expect(outcomeOf({ status: "complete", children: [], route })).toBe(words);
});
