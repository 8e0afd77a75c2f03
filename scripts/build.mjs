// Builds dist/ from src/ and schemas/.
import { spawnSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { bundleEntryPoints } from "./bundle.mjs";
import { bundlePage } from "./page.mjs";
import { writeValidators } from "./validators.mjs";

rmSync("dist", { recursive: true, force: true });
for (const file of writeValidators()) {
  cpSync(file, file.replace(/^src/, "dist"));
}
process.exitCode = spawnSync("tsc", { stdio: "inherit", shell: true }).status ?? 1;
await bundleEntryPoints();
await bundlePage();
