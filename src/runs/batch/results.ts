// A batch's results as CSV or JSON lines. Rows end in any order, and are written in their own.
import { randomUUID } from "node:crypto";
import {
  closeSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, extname, join } from "node:path";
import { DocketError, messageOf } from "../../base/errors.js";
import { BYTE_ORDER_MARK, csvLine } from "../../rows/csv.js";
import type { BatchRow } from "./batch.js";

const COLUMNS = ["row", "runId", "status", "output", "error", "costUsd"];

/** What the output calls a row: its number from 1, or its file's name. */
type RowName = number | string;

function jsonLineOf(row: RowName, run: BatchRow): string {
  const { runId, status, output = null, error = null, escalation, usage } = run;
  const { label, kind, reason } = escalation ?? {};
  const record = { row, runId, status, output, error, costUsd: usage.costUsd };
  return `${JSON.stringify({ ...record, escalation: escalation && { label, kind, reason } })}\n`;
}

function csvLineOf(row: RowName, run: BatchRow): string {
  const { runId, status, output, error, escalation, usage } = run;
  const cause = error ? `${error.code}: ${error.message}` : escalation?.reason;
  return csvLine([row, runId, status, output, cause, usage.costUsd]);
}

function isCsv(file: string): boolean {
  const extension = extname(file).toLowerCase();
  if ([".csv", ".jsonl", ".ndjson"].includes(extension)) return extension === ".csv";
  throw new DocketError("invalid_usage", `${file}: Name the output .csv or .jsonl.`);
}

/** The lines wait in a file with no name, so that they fill no memory and a crash leaves nothing behind. */
export class Results {
  readonly #isCsv: boolean;
  readonly #spool: number;
  readonly #extents: [offset: number, length: number][] = [];
  #size = 0;

  /** Refuses a file that cannot be written now, and not after the last row. */
  constructor(private readonly file?: string) {
    this.#isCsv = file !== undefined && isCsv(file);
    const path = this.#temporaryPath();
    this.#spool = this.#writing(() => {
      if (file !== undefined && statSync(file, { throwIfNoEntry: false })?.isDirectory())
        throw new Error("it is a folder");
      mkdirSync(dirname(path), { recursive: true });
      const spool = openSync(path, "wx+", 0o600);
      rmSync(path);
      return spool;
    });
  }

  add(name: RowName, row: BatchRow): void {
    const line = Buffer.from(this.#isCsv ? csvLineOf(name, row) : jsonLineOf(name, row));
    this.#writing(() => writeFileSync(this.#spool, line));
    this.#extents[row.index] = [this.#size, line.length];
    this.#size += line.length;
  }

  /** Of the rows that were added. */
  *lines(): Generator<string> {
    if (this.#isCsv) yield BYTE_ORDER_MARK + csvLine(COLUMNS);
    for (const [offset, length] of this.#extents.filter(Boolean)) {
      const line = Buffer.alloc(length);
      readSync(this.#spool, line, 0, length, offset);
      yield line.toString();
    }
  }

  /** The earlier file stays whole until the new one is. */
  save(): void {
    const path = this.#temporaryPath();
    this.#writing(() => {
      const descriptor = openSync(path, "wx");
      try {
        try {
          for (const line of this.lines()) writeFileSync(descriptor, line);
        } finally {
          closeSync(descriptor);
        }
        renameSync(path, this.file as string);
      } finally {
        rmSync(path, { force: true });
      }
    });
  }

  close(): void {
    closeSync(this.#spool);
  }

  #temporaryPath(): string {
    return join(this.file === undefined ? tmpdir() : dirname(this.file), `.docket-${randomUUID()}`);
  }

  #writing<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      const message = `Cannot write ${this.file ?? "the results"}: ${messageOf(error)}.`;
      throw new DocketError("unwritable_file", message);
    }
  }
}
