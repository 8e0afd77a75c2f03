import { once } from "node:events";
import { type Command, Option } from "commander";
import { writeText } from "../../base/files.js";
import { createCompactor } from "../../protocol/compact-events.js";
import type { RunRecord } from "../../protocol/run-record.js";
import { formatDuration, formatTokens } from "../../runs/tree/describe.js";
import { summarize } from "../../runs/tree/summary.js";
import { RunTree } from "../../runs/tree/tree.js";
import { outline } from "../../terminal/outline.js";
import { inform, print, printJson } from "../output.js";
import { addRecordFlags, type RecordFlags, readRecord, statusOf } from "../records.js";
import { describeError, describeEscalation, formatUsage } from "../result.js";

type Flags = RecordFlags & { json?: boolean; jsonl?: boolean; compact?: boolean; html?: string };

async function printEvents({ events }: RunRecord, { compact }: Flags): Promise<void> {
  for (const event of compact ? events.map(createCompactor()) : events) {
    print(JSON.stringify(event));
    // Written out, a run can be far larger than it is in memory.
    if (process.stdout.writableNeedDrain) await once(process.stdout, "drain").catch(() => {});
    if (!process.stdout.writable) return;
  }
}

function printTree({ runId }: RunRecord, tree: RunTree): void {
  const { root, ending, now } = tree;
  const { error, escalation, questions = [], usage } = ending ?? {};
  const colour = process.stdout.isTTY === true && process.stdout.hasColors();
  print(`${root.label} (run ${runId}): ${root.status}, ${formatDuration(now)}`);
  for (const line of outline(tree, { colour })) process.stdout.write(`${line}\n`);
  if (error) print(describeError(error));
  if (escalation) print(describeEscalation(escalation));
  for (const { address, question } of questions) print(`Waiting at ${address}: ${question}`);
  const totals = usage ? formatUsage(usage) : formatTokens(root.spent);
  if (totals) print(totals);
}

function printData({ runId, startedAt }: RunRecord, { root, ending, now }: RunTree): void {
  const { output, error, escalation, questions, usage = root.spent } = ending ?? {};
  printJson({
    ...{ runId, workflow: root.label, status: root.status, startedAt, durationMs: now },
    ...{ usage, output, error, escalation, questions },
    nodes: root.children.map((entry) => summarize(entry, now)),
  });
}

async function show(name: string, flags: Flags): Promise<void> {
  const record = await readRecord(name, flags);
  if (flags.jsonl) return printEvents(record, flags);
  const { events, ...header } = record;
  const status = await statusOf(record, flags);
  if (flags.html !== undefined) {
    const { resumeCommand } = await import("../next-steps.js");
    const { runPage } = await import("../../viewer/document.js");
    const command = resumeCommand(header.runId, flags);
    writeText(flags.html, runPage({ header, events, status, cursor: 0, resumeCommand: command }));
    return inform(`Wrote ${flags.html}.`);
  }
  const tree = new RunTree(header.definition);
  for (const event of events) tree.add(event);
  if (status === "interrupted") tree.interrupt();
  (flags.json ? printData : printTree)(record, tree);
}

export function register(program: Command): void {
  const command = program
    .command("show")
    .description("show what a run did")
    .argument("<run>", "its id, the start of its id, or last")
    .addOption(new Option("--json", "print the tree as JSON").conflicts(["jsonl", "html"]))
    .addOption(new Option("--jsonl", "print every event, one a line").conflicts("html"))
    .addOption(
      new Option(
        "--compact",
        "as --jsonl, but an agent's turn holds only what is new in its session",
      )
        .implies({ jsonl: true })
        .conflicts(["json", "html"]),
    )
    .option("--html <file>", "write a page that needs no other file");
  addRecordFlags(command).action(show);
}
