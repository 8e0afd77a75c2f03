import { expect, test } from "vitest";
import { docket, folder } from "../support/cli.js";

test("an agent file with no tools is warned of, and passes --strict", async () => {
  const steps = { node: "agent", label: "help", agent: "helper", state: [] };
  const cwd = folder({
    "helper.md": "---\nmodel: inherit\n---\nHelp.\n",
    "flow.json": { version: 1, name: "flow", agents: "helper.md", steps },
  });
  const ran = await docket(["validate", "flow.json", "--strict"], { cwd });
  expect(ran).toMatchObject({ code: 0, stdout: expect.stringContaining("default-tools") });
});
