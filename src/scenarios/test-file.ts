// Runs the scenarios of one file, and says what came of them. No file's faults affect another's.
import { knownHostOf } from "../adapters/known-host.js";
import { type Diagnostic, WorkflowError } from "../base/diagnostic.js";
import { DocketError } from "../base/errors.js";
import { load } from "../runtime/load.js";
import type { Coverage } from "./coverage.js";
import { callsIn, type Pins, pinCalls } from "./pins.js";
import { rulesFor } from "./rules/find.js";
import { runScenario } from "./run-scenario.js";
import { readSuite } from "./scenario-file.js";
import { updatePins } from "./update-pins.js";

interface TestOptions {
  /** Only scenarios whose name holds this, in any letter case, are run. */
  filter?: string;
  /** `filter` must be the whole name. */
  exact?: boolean;
  /** Rewrites the pins of each scenario that passes but for them. */
  update?: boolean;
  coverage?: Coverage;
}

export interface Verdict {
  file: string;
  line: number;
  name: string;
  passed: boolean;
  problems: string[];
  durationMs: number;
  /** Set when it fails only because requests differ from their pins. */
  outdated?: true;
  /** Set when its pins were rewritten. */
  updated?: true;
}

export interface FileReport {
  file: string;
  scenarios: Verdict[];
  /** Why the file, or its workflow, could not be used. */
  error?: { code: string; message: string; diagnostics?: Diagnostic[] };
}

async function runSuite(file: string, verdicts: Verdict[], options: TestOptions): Promise<void> {
  const { filter = "", exact, update, coverage } = options;
  const suite = readSuite(file);
  const chosen = [...suite.scenarios.entries()].filter(([, { name }]) =>
    exact ? name.trim() === filter.trim() : name.toLowerCase().includes(filter.toLowerCase()),
  );
  // A file of rules alone has nothing to run, but its rules are checked.
  if (chosen.length === 0 && suite.scenarios.length > 0) return;
  const workflow = await load(suite.workflowFile);
  const rules = rulesFor(suite, workflow.definition);
  const { tools } = knownHostOf(suite.workflowFile).host;
  coverage?.include(workflow.definition);
  const updates = new Map<number, Pins>();
  const mended: Verdict[] = [];
  for (const [index, scenario] of chosen) {
    const startedAt = performance.now();
    const { name, passed, outdated, problems, events } = await runScenario(
      workflow,
      scenario,
      rules,
      tools,
    );
    const durationMs = Math.round(performance.now() - startedAt);
    const verdict = { file, line: scenario.place.line, name, passed, problems, durationMs };
    verdicts.push(outdated ? Object.assign(verdict, { outdated }) : verdict);
    coverage?.add(workflow.definition, events);
    if (!update || !scenario.requests || !(passed || outdated)) continue;
    const calls = callsIn(events);
    // An empty `requests` asks for pins.
    const isBlank = Object.keys(scenario.requests).length === 0 && calls.length > 0;
    if (!outdated && !isBlank) continue;
    updates.set(index, pinCalls(calls));
    mended.push(verdict);
  }
  if (updates.size > 0) updatePins(file, updates);
  for (const verdict of mended) {
    Object.assign(verdict, { passed: true, problems: [], outdated: undefined, updated: true });
  }
}

export async function testFile(file: string, options: TestOptions): Promise<FileReport> {
  const scenarios: Verdict[] = [];
  try {
    await runSuite(file, scenarios, options);
    return { file, scenarios };
  } catch (error) {
    if (!(error instanceof DocketError)) throw error;
    const diagnostics = error instanceof WorkflowError ? error.diagnostics : undefined;
    return { file, scenarios, error: { code: error.code, message: error.message, diagnostics } };
  }
}
