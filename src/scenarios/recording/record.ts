// Turns a journaled run into a scenario file that replays it offline.

import { sameJson, toJson } from "../../base/json.js";
import { LIMITS } from "../../base/limits.js";
import { pathTo } from "../../base/paths.js";
import type { WrittenScenario } from "../../generated/scenarios.js";
import { parseSource } from "../../load/source.js";
import type { RunRecord } from "../../protocol/run-record.js";
import { callsIn, pinCalls } from "../pins.js";
import { expectationOf, runScenario } from "../run-scenario.js";
import { type Scenario, suiteOf } from "../scenario-file.js";
import { documentText } from "../yaml-writer.js";
import { cannotRecord, frozenWorkflow, type Redact, replayRun } from "./replay.js";

interface RecordingOptions {
  /** Where the text is to be written. A name that ends in `.json` gives JSON. */
  file: string;
  /** Default: the file that the run was started from. */
  workflowFile?: string;
  /** The scenario's name. Default: the run's id. */
  name?: string;
  /** Whether to pin the requests. Default: true. */
  pins?: boolean;
  redact: Redact;
}

export interface Recording {
  text: string;
  workflowFile: string;
  /** As the text reads back. */
  scenario: Scenario;
  /** Whether the replay uses exactly what the run did. */
  sameUsage: boolean;
}

const HEADING = `# Written by \`docket record\`. \`docket test\` replays it with no model or tool.
# \`requests\` pins what each call asks, and \`docket test --update\` accepts a change to that.
`;

const unlessEmpty = <T extends object>(value: T): T | undefined =>
  Object.keys(value).length > 0 ? value : undefined;

/** Throws unless the text, read back, passes on the workflow that the run started with. */
export async function recordRun(record: RunRecord, options: RecordingOptions): Promise<Recording> {
  const { file, workflowFile = record.file, name = record.runId, pins = true, redact } = options;
  if (record.settings?.evaluation !== undefined) {
    throw cannotRecord(
      record,
      "it is an evaluation, and no run of its workflow. Name another run.",
    );
  }
  if (workflowFile === undefined) {
    throw cannotRecord(record, "its workflow did not come from a file. Name one with --workflow.");
  }
  const { replies, tools, budget, events, result, original } = await replayRun(record, redact);
  const written: WrittenScenario = {
    name,
    input: redact(record.input),
    models: unlessEmpty(record.models),
    budget: unlessEmpty(budget),
    replies,
    expect: expectationOf(result),
    // Last, so that nothing else refers to a value in the part that is rewritten.
    requests: pins ? pinCalls(callsIn(events)) : undefined,
  };
  const workflow = pathTo(file, workflowFile);
  const document = toJson({ workflow, tools: unlessEmpty(tools), scenarios: [written] });
  if (!sameJson(document, redact(document))) {
    throw cannotRecord(
      record,
      "it would hold a key, which the workflow contains or puts together.",
    );
  }

  const text = documentText(document, file, HEADING);
  const { source, diagnostics } = parseSource(text, file, LIMITS.scenarioBytes);
  if (!source) {
    const advice = pins ? " It is smaller with --no-pins." : "";
    throw cannotRecord(record, `no scenario file can hold it. ${diagnostics[0]?.message}${advice}`);
  }
  const [scenario] = suiteOf(source).scenarios as [Scenario];
  const { passed, problems } = await runScenario(frozenWorkflow(record), scenario);
  if (!passed) throw cannotRecord(record, ["its replay does not pass.", ...problems].join("\n  "));
  return {
    text,
    workflowFile,
    scenario,
    sameUsage: sameJson({ ...result.usage }, { ...original.usage }),
  };
}
