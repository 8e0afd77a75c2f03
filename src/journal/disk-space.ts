// Keeping enough room on the disk for deleting runs, which itself writes to the log.
import { randomBytes } from "node:crypto";
import { rmSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { diskFull, storeError } from "./errors.js";

/** For a log that a full disk kept out of the main file, and then a few small transactions. */
const RESERVE_BYTES = 768 * 1024;
const SMALL_COMMIT_BYTES = 64 * 1024;

const reserveOf = (file: string): string => `${file}-reserve`;

export function keepReserve(file: string): void {
  try {
    if (statSync(reserveOf(file), { throwIfNoEntry: false })?.size === RESERVE_BYTES) return;
    // Random, so that a file system which compresses cannot shrink it.
    writeFileSync(reserveOf(file), randomBytes(RESERVE_BYTES), { mode: 0o600 });
  } catch {
    // A journal works without it, and the next run tries again.
  }
}

export function releaseReserve(file: string): void {
  try {
    rmSync(reserveOf(file), { force: true });
  } catch (error) {
    throw storeError(file, error);
  }
}

/**
 * A commit is written twice, to the log and then to the main file. One that fitted only once would
 * stay in the log, and could take more than the reserve to move.
 */
export function checkRoom(file: string, bytes: number): void {
  if (bytes >= SMALL_COMMIT_BYTES && !hasRoom(file, 2.1 * bytes)) throw diskFull(file);
}

export function hasRoom(file: string, bytes: number): boolean {
  const { blocks, bfree, bavail, bsize } = statfsSync(file);
  // ext4 keeps 5% for root, so for anybody else a full disk still has free blocks.
  const free = process.geteuid?.() === 0 ? bfree : bavail;
  // Some file systems report no sizes at all.
  return blocks === 0 || free * bsize >= bytes;
}

export function logBytes(file: string): number {
  return statSync(`${file}-wal`, { throwIfNoEntry: false })?.size ?? 0;
}

/** Enough to move the log into the main file, and then for the log's index and the smallest steps. */
export function roomToDelete(file: string): number {
  return logBytes(file) + 2 * SMALL_COMMIT_BYTES;
}
