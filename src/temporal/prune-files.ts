// Deleting the files of the shared folder that no run holds, while clients and workers use it.
// There is no lock. A run holds a file and then looks for it, and a prune moves the file aside and
// then looks for holders, so at least one of the two sees the other.
import {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
} from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { type Client, WorkflowNotFoundError } from "@temporalio/client";
import { DocketError } from "../base/errors.js";
import { quote } from "../base/wording.js";
import { namesIn } from "../journal/file-folder.js";
import { describeNamespace } from "./connection.js";
import { nameOfRun, UPLOADS, writing } from "./shared-files.js";

/** A newer hold stays, for it may be an upload's, or that of a run which is about to start. */
const GRACE_MS = 24 * 3_600_000;

type Namespace = Awaited<ReturnType<typeof describeNamespace>>;

function isOld(file: string): boolean {
  const { mtimeMs = Infinity } = statSync(file, { throwIfNoEntry: false }) ?? {};
  return Date.now() - mtimeMs > GRACE_MS;
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (!["ENOTEMPTY", "EEXIST", "ENOENT"].includes(code)) throw error;
  }
}

/** A worker notes whose runs use the folder, as any other namespace would call them all gone. */
export function noteNamespace(directory: string, { name, id }: Namespace): Promise<void> {
  const folder = resolve(directory, "namespaces");
  return writing(resolve(directory), async () => {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(join(folder, encodeURIComponent(id)), name);
  });
}

function checkNamespace(directory: string, { name, id }: Namespace): void {
  const folder = join(directory, "namespaces");
  const noted = namesIn(folder);
  const other = noted.find((one) => one !== encodeURIComponent(id));
  if (noted.length > 0 && other === undefined) return;
  const message =
    other === undefined
      ? `No worker has used ${directory} as its --files.`
      : `Workers of another server or namespace than this ${quote(name)} have used ${directory}, and their runs may need its files. Check TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE. If that namespace is gone for good, delete ${join(folder, other)}.`;
  throw new DocketError("foreign_files_folder", message);
}

async function isGone(client: Client, runId: string): Promise<boolean> {
  if (runId === UPLOADS) return true;
  try {
    await client.workflow.getHandle(runId).describe();
    return false;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return true;
    throw error;
  }
}

/** The names of the runs that hold files, but that Temporal no longer has. */
async function goneRuns(client: Client, holders: string): Promise<Set<string>> {
  const runIds = new Map<string, string>();
  for (const name of namesIn(holders)) {
    for (const run of namesIn(join(holders, name))) {
      const runId = runIds.get(run) ?? readFileSync(join(holders, name, run), "utf8");
      // A hold that is only half written does not say whose it is.
      if (nameOfRun(runId) === run) runIds.set(run, runId);
    }
  }
  const gone = new Set<string>();
  for (const [run, runId] of runIds) if (await isGone(client, runId)) gone.add(run);
  return gone;
}

/** Deletes a file that was moved aside, or puts it back if a run has taken hold of it meanwhile. */
function settle(directory: string, name: string): boolean {
  const [holders, aside] = [join(directory, "holders", name), join(directory, "leaving", name)];
  removeIfEmpty(holders);
  const isHeld = existsSync(holders);
  if (!isHeld) rmSync(aside, { force: true });
  else if (existsSync(aside)) renameSync(aside, join(directory, name));
  return !isHeld;
}

/** False if it has stayed after all. */
function remove(directory: string, name: string): boolean {
  mkdirSync(join(directory, "leaving"), { recursive: true, mode: 0o700 });
  const file = join(directory, name);
  if (existsSync(file)) renameSync(file, join(directory, "leaving", name));
  return settle(directory, name);
}

/** What a killed prune or a killed writer left. */
function clearLeftovers(directory: string): void {
  for (const name of namesIn(join(directory, "leaving"))) settle(directory, name);
  const incoming = join(directory, "incoming");
  for (const name of namesIn(incoming)) {
    if (isOld(join(incoming, name))) rmSync(join(incoming, name), { force: true });
  }
}

/** `deleted` has the files' names in the folder. */
export async function pruneFiles(
  client: Client,
  given: string,
  { dryRun = false } = {},
): Promise<{ deleted: string[]; left: number }> {
  const directory = resolve(given);
  const holders = join(directory, "holders");
  checkNamespace(directory, await describeNamespace(client));
  const gone = await goneRuns(client, holders);
  return writing(directory, async () => {
    if (!dryRun) clearLeftovers(directory);
    const names = namesIn(holders);
    const deleted = names.filter((name) => {
      const runs = namesIn(join(holders, name));
      const stale = runs.filter((run) => gone.has(run) && isOld(join(holders, name, run)));
      for (const run of dryRun ? [] : stale) {
        rmSync(join(holders, name, run));
        rmSync(join(directory, "runs", run, name), { force: true });
        removeIfEmpty(join(directory, "runs", run));
      }
      return stale.length === runs.length && (dryRun || remove(directory, name));
    });
    return { deleted, left: names.length - deleted.length };
  });
}
