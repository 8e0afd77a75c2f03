// The language server in a real Neovim (`nvim` on the PATH), set up as docs/editors.md says.
import { execFile } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { docket, folder, MAIN, ROOT } from "../support/cli.js";

test("Neovim shows a mistake, fixes it, completes, hovers, and renames a label in all files", async () => {
  const cwd = folder();
  await docket(["init"], { cwd });
  const [, init] = /```lua\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/editors.md"), "utf8"));
  const home = folder({
    "init.lua": init,
    docket: `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`,
  });
  chmodSync(join(home, "docket"), 0o755);
  const env = { HOME: home, PATH: home + delimiter + process.env.PATH };
  const args = [
    "--headless",
    "-n",
    "-u",
    join(home, "init.lua"),
    "-S",
    join(ROOT, "test/integration/neovim.lua"),
  ];
  const { stdout } = await promisify(execFile)("nvim", args, { cwd, env, timeout: 200_000 });

  expect(JSON.parse(stdout)).toEqual({
    underlined: "txet",
    fixed: expect.stringContaining('reason: "🎉 {text}"'),
    completions: ["length"],
    hover: expect.stringMatching(/reply: string.*Written by the agent `reply`/s),
    definition: "label: reply",
  });
  expect(readFileSync(join(cwd, "support.scenarios.yaml"), "utf8")).toContain("skipped: [answer]");
  expect((await docket(["test"], { cwd })).code).toBe(0);
});
