import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { noteFiles } from "../../src/scenarios/watch.js";
import { folder } from "../support/cli.js";
import { agentNode, document } from "../support/workflows.js";

const FILES = {
  "flow.scenarios.json": { workflow: "flow.json", scenarios: [{ name: "one" }] },
  "flow.json": {
    ...document(agentNode("a", { out: { $ref: "./shared/common.json#/Order" } })),
    schemas: { Customer: { file: "customer.json" } },
    agents: ["agents"],
  },
  "shared/common.json": { Order: { $ref: "item.json" } },
  "shared/item.json": { properties: { order: { $ref: "common.json#/Order" } } },
  "customer.json": { $ref: "shared/address.json" },
  "shared/address.json": { type: "string" },
  "agents/writer.markdown": "---\nname: writer\n---\nWrite.",
};

test.each([
  ["a file that a $ref names", "shared/common.json"],
  ["a file that such a file refers to", "shared/item.json"],
  ["a file that a named schema's own file refers to", "shared/address.json"],
  ["an agent's file that ends in .markdown", "agents/writer.markdown"],
])("watching notices a change to %s", async (_, file) => {
  const cwd = folder(FILES);
  const noticed = vi.fn();
  noteFiles([cwd])().then(noticed);
  appendFileSync(join(cwd, file), "\n");
  await vi.waitFor(() => expect(noticed).toHaveBeenCalled(), { timeout: 5_000 });
});
