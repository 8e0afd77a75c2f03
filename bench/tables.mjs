// Samples as Markdown tables.
import { ENGINES } from "./engines/index.mjs";

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

function figure(number) {
  return number.toLocaleString("en", { maximumSignificantDigits: 3 });
}

function withRange(numbers) {
  const [least, most] = [Math.min(...numbers), Math.max(...numbers)];
  return `${figure(median(numbers))} (${figure(least)} to ${figure(most)})`;
}

function table(header, rows) {
  const lines = [header, header.map(() => "---"), ...rows];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

const firstRuns = ({ samples }) => samples.map(({ first }) => first);

/** A process that had time for only one run stands by that run. */
const laterRuns = ({ samples }) =>
  samples.map(({ first, later }) => (later.length > 0 ? median(later) : first));

/** How many times as long the best peer takes as Docket. */
function lead(entries, timesOf) {
  const finished = entries.filter(({ timedOut }) => !timedOut);
  const docket = finished.find(({ engine }) => engine === "docket");
  const peers = finished.filter(({ engine }) => ENGINES[engine].peer);
  if (!docket || peers.length === 0) return undefined;
  return figure(Math.min(...peers.map((peer) => median(timesOf(peer)))) / median(timesOf(docket)));
}

export function timesTable(entries, timeout) {
  const rows = entries.map((entry) => {
    if (entry.timedOut) return [entry.engine, `over ${timeout} s`, "", ""];
    const peak = median(entry.samples.map(({ peakMB }) => peakMB));
    return [entry.engine, withRange(firstRuns(entry)), withRange(laterRuns(entry)), figure(peak)];
  });
  const leads = [lead(entries, firstRuns), lead(entries, laterRuns)];
  if (leads[0]) rows.push(["best peer / docket", ...leads, ""]);
  return table(["Engine", "First run, ms", "Later runs, ms", "Peak MB"], rows);
}

export function memoryTable(readings) {
  return table(
    ["Runs", "Heap MB", "Resident MB"],
    readings.map(({ runs, heapMB, residentMB }) => [runs, figure(heapMB), figure(residentMB)]),
  );
}
