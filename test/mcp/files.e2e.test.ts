import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { FILE, PDF, PNG, SCAN, TAKES_SCAN } from "../files/samples.js";
import { docket, folder, MAIN } from "../support/cli.js";
import { document } from "../support/workflows.js";

test("a client can name the files of its own runs, but no path and no other file", async () => {
  const save = {
    node: "tool",
    label: "save",
    tool: "write-file",
    args: { path: "copy", file: "{scan}" },
  };
  const take = { node: "tool", label: "take", tool: "read-file", args: { path: "more.pdf" } };
  const cwd = folder({
    "flows/save.json": document(save, { name: "save", ...TAKES_SCAN }),
    "flows/take.json": document(take, { name: "take", result: "{take}" }),
    "scan.png": PNG,
    "more.pdf": PDF,
  });
  expect((await docket(["run", "flows/save.json", "--file", "scan=scan.png"], { cwd })).code).toBe(
    0,
  );
  const client = new Client({ name: "test", version: "1" });
  const args = [MAIN, "mcp", "flows", "--author", "--workspace", "."];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd, stderr: "ignore" }),
  );
  onTestFinished(() => client.close());
  const call = (name, given = {}) => client.callTool({ name, arguments: given });
  const refusal = (text) => ({ isError: true, content: [{ text: expect.stringContaining(text) }] });

  expect(await call("save", { scan: "scan.png" })).toMatchObject(refusal("scan"));
  expect(await call("save", { scan: SCAN })).toMatchObject(refusal("cannot be named here"));
  const input = { type: "object", properties: { scan: { ...FILE, default: SCAN } } };
  const workflow = document(save, { input });
  expect(await call("run", { workflow })).toMatchObject(refusal("cannot be named here"));
  const { output } = (await call("take")).structuredContent;
  expect((await call("save", { scan: output })).structuredContent.status).toBe("complete");
});
