import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { folder, MAIN } from "../support/cli.js";
import { document } from "../support/workflows.js";

test("a client's long id keeps its digits, and the server still stops on a signal", async () => {
  const cwd = folder({ "flow.json": document([], { name: "echo", result: "order {id}" }) });
  const env = { ...process.env, DOCKET_HOME: "" };
  const server = spawn(process.execPath, [MAIN, "mcp", "flow.json"], { cwd, env });
  onTestFinished(() => void server.kill("SIGKILL"));
  server.stdin.write('{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo",');
  server.stdin.write('"arguments":{"id":1234567890123456789}}}\n');
  expect(String((await once(server.stdout, "data"))[0])).toContain("order 1234567890123456789");
  server.kill("SIGINT");
  expect((await once(server, "exit"))[1]).toBeNull();
});
