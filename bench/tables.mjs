// Samples as the Markdown tables of docs/reference/performance.md. A result is one workload's name, and the
// samples that each engine gave for it. An engine that ran out of time has none.
import { ENGINES } from "./engines/index.mjs";
import { median } from "./median.mjs";

function figure(number, digits = number < 10 ? 2 : 3) {
  return number.toLocaleString("en", { maximumSignificantDigits: digits });
}

function table(header, rows) {
  const lines = [header, header.map(() => "---"), ...rows];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

const firstRun = (samples) => median(samples.map(({ first }) => first));

/** A process that times its own start has only one run. */
export const laterRun = (samples) =>
  median(samples.map(({ first, later }) => (later.length > 0 ? median(later) : first)));

const ranAgain = (samples) => samples.some(({ later }) => later.length > 0);

/** "later (first)", or only "(first)" if there were no later runs. */
function bothFigures(samples, figureOf) {
  const first = `(${figure(figureOf(firstRun))})`;
  return ranAgain(samples) ? `${figure(figureOf(laterRun))} ${first}` : first;
}

function times(samples) {
  if (!samples) return "-";
  return samples.length > 0 ? bothFigures(samples, (timeOf) => timeOf(samples)) : "too slow";
}

/** The time of the fastest of `engines`, divided by Docket's. */
function lead({ samples }, engines) {
  const others = engines.map((engine) => samples[engine]).filter((taken) => taken?.length > 0);
  const { docket = [] } = samples;
  if (docket.length === 0 || others.length === 0) return "-";
  return bothFigures(docket, (timeOf) => Math.min(...others.map(timeOf)) / timeOf(docket));
}

const peak = (samples) =>
  samples?.length > 0 ? figure(median(samples.map(({ peakMB }) => peakMB))) : "-";

const titleOf = (engine) => ENGINES[engine].title;

export function peersTable(results, engines) {
  const peers = engines.filter((engine) => ENGINES[engine].peer);
  return table(
    ["Workload", ...engines.map(titleOf), "Lead"],
    results.map((result) => [
      `\`${result.name}\``,
      ...engines.map((engine) => times(result.samples[engine])),
      lead(result, peers),
    ]),
  );
}

export function peaksTable(results, engines) {
  return table(
    ["Workload", ...engines.map(titleOf)],
    results.map(({ name, samples }) => [`\`${name}\``, ...engines.map((e) => peak(samples[e]))]),
  );
}

export function aloneTable(results) {
  return table(
    ["Workload", "Milliseconds", "Peak MB"],
    results.map(({ name, samples: { docket } }) => [`\`${name}\``, times(docket), peak(docket)]),
  );
}

export function buildsTable(results) {
  return table(
    ["Workload", "This build", "Other build", "Lead"],
    results.map((result) => [
      `\`${result.name}\``,
      times(result.samples.docket),
      times(result.samples["other-build"]),
      lead(result, ["other-build"]),
    ]),
  );
}

export function memoryTable(results) {
  return table(
    ["Workload", "After runs", "Heap MB", "Resident MB"],
    results.flatMap(({ name, readings }) =>
      readings.map(({ runs, heapMB, residentMB }) => [
        `\`${name}\``,
        ...[runs, heapMB, residentMB].map((number) => figure(number)),
      ]),
    ),
  );
}
