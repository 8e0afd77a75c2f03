// Installs the package outside the checkout, as users do, and uses it there.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const WORKFLOW = `version: 1
name: double
steps: { node: code, label: doubled, code: "s => s.n * 2" }
result: "{doubled}"
`;
const PROGRAM = `import { load, run } from "docket";
await Promise.all(["adapters", "runs", "testing", "otel"].map((entry) => import("docket/" + entry)));
console.log((await run(await load("double.yaml"), { n: 4 })).output);
`;

const TYPED = `import { load, run } from "docket";
import { chatAgent, openHost, systemOneJudge } from "docket/adapters";
import { evaluate } from "docket/testing";
export const used = [load, run, chatAgent, openHost, systemOneJudge, evaluate];
`;
const TSC = resolve("node_modules/typescript/bin/tsc");
const NODE_TYPES = ["--types", "node", "--typeRoots", resolve("node_modules/@types")];

const scratch = mkdtempSync(join(tmpdir(), "docket-package-"));

function output(cwd, command, ...args) {
  return execFileSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
}

function brokenLinks(root) {
  const pages = readdirSync(root, { recursive: true }).filter(
    (file) => file.endsWith(".md") && !file.includes("node_modules"),
  );
  return pages.flatMap((page) => {
    const prose = readFileSync(join(root, page), "utf8").replace(/```.*?```|`[^`\n]*`/gs, "");
    const targets = [...prose.matchAll(/\]\((?!\w+:)([^)#]+)/g)].map(([, target]) => target);
    return targets
      .filter((target) => !existsSync(join(root, dirname(page), target)))
      .map((target) => `${page}: ${target}`);
  });
}

function check(name, specifier) {
  const project = join(scratch, name);
  const bin = join(project, "node_modules/.bin/docket");
  const docket = (...args) => output(project, bin, ...args).trim();
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), "{}");
  writeFileSync(join(project, "double.yaml"), WORKFLOW);
  output(project, "npm", "install", specifier);

  assert.equal(docket("run", "double.yaml", "--set", "n=21"), "42");
  assert.equal(output(project, "node", "--input-type=module", "--eval", PROGRAM).trim(), "8");
  docket("show", "last", "--html", "run.html");
  assert.match(readFileSync(join(project, "run.html"), "utf8"), /doubled/);
  docket("init");
  assert.match(docket("test"), /passed, 0 failed/);

  const installed = join(project, "node_modules/docket");
  assert.deepEqual(brokenLinks(installed), []);
  output(installed, "node", "examples/primer.mjs");
  cpSync(join(installed, "examples"), join(project, "examples"), { recursive: true });
  output(project, "node", "examples/primer.mjs");
  assert.match(docket("test", "examples"), /passed, 0 failed/);
  writeFileSync(join(project, "typed.mts"), TYPED);
  output(
    project,
    "node",
    TSC,
    ..."--strict --noEmit --module nodenext typed.mts".split(" "),
    ...NODE_TYPES,
  );

  // Temporal is an optional peer, so it is not installed here.
  const worker = spawnSync(bin, ["worker"], { cwd: project, encoding: "utf8" });
  assert.match(worker.stderr, /npm install .*@temporalio\/worker/);
  console.log(`Installed from ${name}: works.`);
}

try {
  const tarball = output(".", "npm", "pack", "--silent", "--pack-destination", scratch);
  check("tarball", join(scratch, tarball.trim().split("\n").at(-1)));
  check("git", `git+${pathToFileURL(".")}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
