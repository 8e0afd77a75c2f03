import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { folder, ROOT } from "./cli.js";

const compilerOptions = {
  strict: true,
  noEmit: true,
  module: "nodenext",
  target: "es2023",
  skipLibCheck: true,
};

/** A folder with these files, in which Docket is installed and TypeScript is strict. */
export function typeScriptProject(files) {
  const cwd = folder({
    ...files,
    "package.json": { type: "module" },
    "tsconfig.json": { compilerOptions },
  });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/docket"), "junction");
  return cwd;
}

export function compile(cwd) {
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  const { stdout, status } = spawnSync(process.execPath, [tsc], { cwd, encoding: "utf8" });
  return { errors: stdout, code: status };
}
