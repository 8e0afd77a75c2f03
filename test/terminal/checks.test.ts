import { expect, test } from "vitest";
import { parse, run } from "../../src/index.js";
import { RunTree } from "../../src/runs/tree/tree.js";
import { createLog } from "../../src/terminal/log.js";
import { outline } from "../../src/terminal/outline.js";
import { agentNode, document } from "../support/workflows.js";

test("a judge below its threshold and an assertion that rejects each have a row that says so", async () => {
  const out = { type: "object", properties: { fine: { type: "boolean", description: "Fine?" } } };
  const checks = [
    { assert: "draft != 'short'", feedback: "Say more." },
    { node: "judge", label: "tone", state: "{draft}", threshold: 0.9, out },
  ];
  const body = agentNode("draft", { state: ["feedback"] });
  const workflow = await parse(
    document({ node: "verify", label: "review", maxReviews: 3, body, checks }),
  );
  const drafts = ["short", "rude", "good"];
  const chances = [0.8, 0.95];
  const host = {
    agent: async () => ({ value: drafts.shift() }),
    judge: async () => ({ answers: { fine: { type: "noul", noul: chances.shift() } } }),
  };
  const tree = new RunTree(workflow.definition);
  const log = createLog();
  const logged = [];
  const onEvent = (event) => logged.push(log(event, tree.add(event), tree.now));
  await run(workflow, {}, { host, onEvent });

  const shown = outline(tree, { colour: false }).join("\n");
  for (const text of [shown, logged.join("\n")]) {
    expect(text).toMatch(/↺ .*draft != 'short'/);
    expect(text).toMatch(/↺ \S*tone {2}judge {2}80%, needed 90%: rejected/);
    expect(text).toMatch(/✓ \S*tone {2}judge {2}95%, needed 90%: accepted/);
  }
  expect(shown).toContain("Say more.");
});
