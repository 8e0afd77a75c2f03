// Faults to plant in the examples. Each passes `docket validate`, and is [kind, text, its replacement].
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { parse, stringify } from "yaml";

const SAVE_REPORT = `
  - node: tool
    label: save-report
    tool: write
    args: { path: report.md, content: "{draft}" }
`;
const UNTRACED = '        - { assert: untraced.length == 0, feedback: "{untraced}" }\n';
const EXPLORER = `  - node: agent
    label: explorer
    agent: explorer
    state: [ticket]
    as: survey

`;
const DELIVERY = `  - node: verify
    label: delivery
    feedbackAs: planFeedback
    onExhausted: escalate
    body:
`;
const indented = (text, by) => text.replace(/^(?=.)/gm, " ".repeat(by));

const FAULTS = {
  "vendor-review/vendor-review.yaml": [
    ["flipped", 'status === "missing"', 'status !== "missing"'],
    ["flipped", 'status === "conflicting"', 'status !== "conflicting"'],
    ["flipped", 'when: "!ruling.resolved"', "when: ruling.resolved"],
    ["flipped", "assert: unknownSources.length == 0", "assert: unknownSources.length != 0"],
    ["off by one", "assert: unknownSources.length == 0", "assert: unknownSources.length <= 1"],
    ["off by one", 'uncited.length > 0 ? "missing"', 'uncited.length > 1 ? "missing"'],
    ["dropped guard", 'uncited.length > 0 ? "missing" : classification', "classification"],
    ["dropped guard", "    when: gate.needsSenior\n", ""],
    ["dropped guard", "out: Grounded }", "out: Grounded, threshold: 0.3 }"],
    ["dropped guard", "when: gate.missing", "when: gate.missing && evidence.length == 0"],
    ["empty list", 'requiredTopics).join(", ")', '[evidence[1].topic]).join(", ")'],
    [
      "absent value",
      "[vendor, question, evidence, ruling?]",
      "[vendor, question, evidence, ruling]",
    ],
  ],
  "deep-research/deep-research.yaml": [
    ["flipped", "assert: approval.approved", 'assert: "!approval.approved"'],
    [
      "dropped guard",
      "assert: approval.approved",
      "assert: approval.approved || approval.changes == null",
    ],
    ["off by one", "assert: untraced.length == 0", "assert: untraced.length <= 1"],
    ["in a round", UNTRACED + SAVE_REPORT, indented(SAVE_REPORT.slice(1), 6) + UNTRACED],
    ["absent value", "{approval.changes?}", "{approval.changes}"],
    ["absent value", '(text ?? "").trim()', "text.trim()"],
    ["off by one", "sourceTexts[index])", "sourceTexts[index + 1].trim())"],
    ["empty list", "Write your notes to", "Write on {clarifications.0.question} in"],
  ],
  "security-questionnaire/security-questionnaire.yaml": [
    ["off by one", "when: attempt > 0", "when: attempt >= 0"],
    ["flipped", "until: finding.found", 'until: "!finding.found"'],
    ["off by one", "plan.questions.length > 0", "plan.questions.length > 1"],
    ["off by one", "item_index === index)", "item_index === index + 1)"],
    ["off by one", "of plan.leftOver)", "of plan.leftOver.slice(1))"],
    ["dropped guard", "else if (!finding.found)", "if (!finding.found)"],
    ["absent value", '(text ?? "").trim()', "text.trim()"],
    ["absent value", "{table?}", "{table}"],
  ],
  "ticket-to-patch/ticket-to-patch.yaml": [
    ["flipped", 'finalReview.verdict == "approve"', 'finalReview.verdict != "approve"'],
    ["dropped guard", 'finalReview.verdict == "approve"', 'finalReview.verdict != "fix-plan"'],
    ["in a round", EXPLORER + DELIVERY, DELIVERY + indented(EXPLORER, 4)],
    ["off by one", 'result: { changes: "{changes}"', 'result: { changes: "{changes.1}"'],
  ],
  "patterns/classify-and-act.yaml": [
    ["dropped guard", "  unsure: { below: 0.5, branch: other }\n", ""],
    ["off by one", "below: 0.5", "below: 0.49"],
  ],
  "patterns/fan-out-and-synthesize.yaml": [
    ["off by one", "unread.length == documents.length", "unread.length > documents.length"],
    ["dropped guard", "unread.length == documents.length", "unread.length > 0"],
    ["flipped", "unread.length == documents.length", "unread.length != documents.length"],
  ],
  "patterns/generate-and-filter.yaml": [
    ["dropped guard", ", atLeast: 0.7", ""],
    ["empty list", '"{screen.items}"', '"{screen.items.0}"'],
    ["empty text", "idea.trim().toLowerCase()", "idea.trim()[0].toLowerCase()"],
  ],
  "patterns/loop-until-nothing-new.yaml": [
    ["off by one", "until: added == 0", "until: added <= 1"],
    ["flipped", "until: added == 0", "until: added != 0"],
  ],
  "patterns/majority-vote.yaml": [
    ["absent value", "vote?.refuted", "vote.refuted"],
    ["dropped guard", "vote?.refuted === false", "!vote?.refuted"],
    ["off by one", "> votes.length / 2", ">= Math.floor(votes.length / 2)"],
  ],
  "patterns/tournament.yaml": [
    ["off by one", "until: entries.length == 1", "until: entries.length <= 2"],
    ["flipped", "entries.length % 2 === 1 ?", "entries.length % 2 === 0 ?"],
    ["off by one", "(i % 2 === 1 ?", "(i % 2 === 1 && i < 7 ?"],
  ],
};

export const EXAMPLES = Object.keys(FAULTS).concat(
  "patterns/lead-writes-fan-out.yaml",
  "chat/chat.yaml",
  "invoice-intake/invoice-intake.yaml",
);

export const VARIANTS = Object.entries(FAULTS).flatMap(([example, faults]) =>
  faults.map(([kind, text, replacement]) => ({ example, kind, text, replacement })),
);

/** Copies an example with its rules and none of its scenarios, and gives the workflow's path. */
export function plant({ example, text = "", replacement = "" }) {
  const folder = mkdtempSync(join(tmpdir(), "docket-variant-"));
  const original = new URL(`../../../examples/${example}`, import.meta.url).pathname;
  cpSync(dirname(original), folder, {
    recursive: true,
    filter: (path) => !path.endsWith(".scenarios.yaml"),
  });
  const scenarios = readFileSync(original.replace(/yaml$/, "scenarios.yaml"), "utf8");
  const { workflow, rules } = parse(scenarios);
  if (rules) {
    writeFileSync(
      join(folder, "rules.scenarios.yaml"),
      stringify({ workflow, rules, scenarios: [] }),
    );
  }
  const written = readFileSync(original, "utf8");
  if (!written.includes(text)) throw new Error(`${example} no longer has: ${text}`);
  const file = join(folder, basename(example));
  writeFileSync(
    file,
    written.replace(text, () => replacement),
  );
  return file;
}
