// SQLite's `secure_delete` zeroes a row where it lies when it is deleted. But when rows move between
// pages, copies stay behind in a page's unused space, and those outlive the row. This zeroes that
// space. The layout is from sqlite.org/fileformat.html, which SQLite promises to keep.
import type { Database } from "./database.js";

const FIRST_POINTER_MAP = 2;
const POINTER_BYTES = 5;
/** The types, in a pointer map, of pages that hold rows: a tree's root, and its other pages. */
const TREE_PAGES = [1, 5];
const LEAF_FLAG = 8;

const PAGES = `
  SELECT data FROM json_each(?) AS wanted CROSS JOIN sqlite_dbpage ON pgno = wanted.value
  ORDER BY wanted.key`;

function readPages(database: Database, numbers: number[]): Buffer[] {
  return database.blobs(PAGES, JSON.stringify(numbers)).map((page) => Buffer.from(page));
}

/** Gives whether the page changed. */
function zeroUnusedSpace(page: Buffer): boolean {
  const before = Buffer.from(page);
  const headerBytes = page.readUInt8(0) & LEAF_FLAG ? 8 : 12;
  const cellPointersEnd = headerBytes + 2 * page.readUInt16BE(3);
  page.fill(0, cellPointersEnd, page.readUInt16BE(5) || page.length);
  // A chain of free blocks in rising order, each starting with the next one's place and its own size.
  for (let last = 0, at = page.readUInt16BE(1); at > last; last = at, at = page.readUInt16BE(at)) {
    page.fill(0, at + 4, at + page.readUInt16BE(at + 2));
  }
  return !page.equals(before);
}

/**
 * Scrubs up to `limit` pages from `first` on, within a transaction. Gives the page to go on from, or
 * undefined at the end of the file.
 */
export function scrubPages(database: Database, first: number, limit: number): number | undefined {
  const pageCount = database.value("PRAGMA page_count") as number;
  // Only a file that can shrink has pointer maps, each of which describes the pages that follow it.
  if (first > pageCount || database.value("PRAGMA auto_vacuum") === 0) return undefined;
  const groupSize = Math.floor((database.value("PRAGMA page_size") as number) / POINTER_BYTES) + 1;
  const start = Math.max(first, FIRST_POINTER_MAP);
  const mapPage = start - ((start - FIRST_POINTER_MAP) % groupSize);
  const end = Math.min(start + limit, mapPage + groupSize, pageCount + 1);
  const [map] = readPages(database, [mapPage]) as [Buffer];
  const numbers: number[] = [];
  for (let number = Math.max(start, mapPage + 1); number < end; number++) {
    const type = map.readUInt8((number - mapPage - 1) * POINTER_BYTES);
    if (TREE_PAGES.includes(type)) numbers.push(number);
  }
  for (const [index, page] of readPages(database, numbers).entries()) {
    if (!zeroUnusedSpace(page)) continue;
    const sql = "UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?";
    database.run(sql, page, numbers[index] as number);
  }
  return end;
}
