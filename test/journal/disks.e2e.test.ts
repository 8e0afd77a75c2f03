// Full and read-only disks: small file systems in a mount namespace of the test's own, on Linux.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { mapNode } from "../runtime/journaled.js";
import { folder, MAIN } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";
import { format1With } from "./stored.js";

const UNSHARE = ["--map-root-user", "--mount", "sh", "-c"];
const MOUNT = "mount -t tmpfs -o size=12m tmpfs";
const FORMAT_1 = fileURLToPath(new URL("fixtures/format-1/journal.db", import.meta.url));

const HOST = `
import { randomBytes } from "node:crypto";
export default {
  async agent() {
    if (process.env.KILL) process.kill(process.pid, "SIGKILL");
    return { value: "PRIVATE" + randomBytes(Number(process.env.SIZE) / 2).toString("hex") };
  },
};`;

/** Runs a shell script whose journal is on a disk of 12 MB, and gives the lines that it prints. */
function onDisk(script) {
  const cwd = folder({
    "flow.json": document(mapNode("m", "{items}", agentNode("a"), { concurrency: 1 })),
    "host.mjs": HOST,
  });
  const prelude = `
    mkdir disk && ${MOUNT} disk || exit
    docket() { "$NODE" "$MAIN" "$@"; }
    run() { SIZE=$3 docket run flow.json --host host.mjs --quiet --run-id $1 --set "items=[$(seq -s, $2)]" >/dev/null; }
    list() { docket runs | awk 'NR > 1 { printf "%s:%s ", $1, $3 } END { print "" }'; }
    fill() { cat /dev/zero >disk/filler; }
    has_free_mb() { df -Pk disk | awk -v mb=$1 'NR == 2 { print ($4 > mb * 1024 ? "freed" : "full") }'; }`;
  const env = { ...process.env, DOCKET_HOME: "disk/home", NODE: process.execPath, MAIN, FORMAT_1 };
  const ran = spawnSync("unshare", [...UNSHARE, `${prelude}\n${script}`], {
    cwd,
    env,
    encoding: "utf8",
  });
  return { lines: ran.stdout.split("\n").map((line) => line.trim()), stderr: ran.stderr };
}

const canMount = spawnSync("unshare", [...UNSHARE, `${MOUNT} /mnt`]).status === 0;

describe.runIf(canMount)("on a small disk", () => {
  test.each([
    ["small", 2_000_000 / 20_000, 20_000],
    ["large", 1, 2_000_000],
  ])("prune frees %s replies when something else has filled it", (_, count, size) => {
    const { lines, stderr } = onDisk(`
      run old ${count} ${size}; run new ${count} ${size}
      rm -f disk/home/journal.db-wal disk/home/journal.db-shm; fill
      list; docket prune old; docket show new >/dev/null; echo $?
      docket prune; grep -rl PRIVATE disk; has_free_mb 3`);
    expect(lines, stderr).toEqual(["new:complete old:complete", "old", "0", "new", "freed", ""]);
  });

  test.each([20_000, 1_500_000])(
    "prune frees room for a run of %i-byte replies that filled it",
    (size) => {
      const count = (bytes) => Math.round(bytes / size);
      const { lines, stderr } = onDisk(`
      run old ${count(6_000_000)} ${size}; run cut ${count(6_000_000)} ${size}; fill
      list; docket prune; rm disk/filler; SIZE=${size} docket resume cut --quiet >/dev/null; list`);
      expect(lines, stderr).toEqual(["cut:interrupted old:complete", "old", "cut:complete", ""]);
      expect(stderr).toContain("the disk is full");
    },
  );

  test("prune needs only a little room in a large journal of format 1, and says how much", () => {
    const { lines, stderr } = onDisk(`
      cp -r "${format1With(2000)}" disk/home; fill
      docket prune; truncate -s -132K disk/filler
      run new 1 2; docket prune | wc -l; run new 1 2; list; has_free_mb 4`);
    expect(lines, stderr).toEqual(["2001", "new:complete waiting:waiting", "freed", ""]);
    expect(stderr).toMatch(/Free 132 KB.*too full to upgrade.*"docket prune"/s);
  });

  test("with no room at all, prune takes that of the workspaces of the runs that have ended", () => {
    const { lines, stderr } = onDisk(`
      mkdir -p disk/home/workspaces/done disk/home/workspaces/waiting; cp "$FORMAT_1" disk/home
      for id in done waiting; do head -c 200K /dev/zero >disk/home/workspaces/$id/notes; done; fill
      docket prune waiting; ls disk/home/workspaces/waiting; docket prune; list`);
    expect(lines, stderr).toEqual(["notes", "done", "waiting:waiting", ""]);
  });

  test.each([
    ["was closed", "run done 1 2; rm -f disk/home/journal.db-*", "done:complete"],
    ["was cut off", "KILL=1 run done 1 2", "done:interrupted"],
    [
      "lost its log's index",
      "KILL=1 run done 1 2; rm disk/home/journal.db-shm",
      "done:interrupted",
    ],
    ["has format 1", 'mkdir disk/home; cp "$FORMAT_1" disk/home', "waiting:waiting done:complete"],
  ])("a read-only journal that %s can be listed and shown", (_, prepare, listed) => {
    const { lines, stderr } = onDisk(`
      ${prepare}; mount -o remount,bind,ro disk
      list; docket show done >/dev/null; echo $?; docket prune --all; echo $?`);
    expect(lines, stderr).toEqual([listed, "0", "2", ""]);
    expect(stderr).toContain("read-only");
  });
});
