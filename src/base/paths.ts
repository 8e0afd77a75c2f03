// Paths that one file writes to name another.
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/** Paths written on Windows work everywhere. */
export function pathIn(folder: string, written: string): string {
  const path = written.replaceAll("\\", "/");
  return isAbsolute(path) ? path : join(folder, path);
}

/** The path of a file that another names. */
export function pathFrom(file: string, named: string): string {
  return pathIn(dirname(file), named);
}

/** The reverse of `pathFrom`: how `file` names `target`. */
export function pathTo(file: string, target: string): string {
  return relative(dirname(resolve(file)), resolve(target)).replaceAll(sep, "/");
}
