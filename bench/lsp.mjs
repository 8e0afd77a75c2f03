// How long the language server takes to answer, over standard input and output as for an editor.
//   node bench/lsp.mjs [NODES...]
import { spawn } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createProtocolConnection } from "vscode-languageserver/node";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const EDITS = 40;

/** Four nodes: an agent, a judge, code and a tool, each of which reads the one before. */
const section = (n) => `  - node: agent
    label: draft${n}
    instructions: Write a short answer.
    state: [topic, ${n > 0 ? `sent${n - 1}?` : "audience"}]
  - node: judge
    label: review${n}
    state: [draft${n}]
    out: Review
  - node: code
    label: size${n}
    code: |
      s => ({ words${n}: s.draft${n}.split(" ").length })
  - node: tool
    label: sent${n}
    when: review${n}.tone == "calm" && words${n} < 200
    tool: send
    args: { text: "{draft${n}}" }
`;

const workflow = (nodes) => `version: 1
name: bench
input: { required: [topic, audience], properties: { topic: { type: string }, audience: { type: string } } }
schemas:
  Review: { type: object, properties: { tone: { type: string, enum: [calm, rude], description: How does it sound? } } }
steps:
${Array.from({ length: Math.ceil(nodes / 4) }, (_, n) => section(n)).join("")}result: "{draft0}"`;

async function timed(action) {
  const times = [];
  for (let round = 0; round < EDITS; round++) {
    const start = performance.now();
    await action(round);
    times.push(performance.now() - start);
  }
  times.sort((a, b) => a - b);
  return `${times[EDITS / 2].toFixed(0)} (${times[Math.ceil(EDITS * 0.95) - 1].toFixed(0)})`;
}

async function measure(nodes) {
  const server = spawn(process.execPath, [MAIN, "lsp", "--stdio"], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const client = createProtocolConnection(server.stdout, server.stdin);
  let onDiagnostics;
  client.onNotification("textDocument/publishDiagnostics", ({ diagnostics }) =>
    onDiagnostics(diagnostics),
  );
  client.listen();
  await client.sendRequest("initialize", { capabilities: {} });

  async function send(method, params, expected) {
    const published = new Promise((resolve) => (onDiagnostics = resolve));
    await client.sendNotification(method, params);
    const diagnostics = await published;
    if (diagnostics.length !== expected) throw new Error(JSON.stringify(diagnostics));
  }

  const [uri, text] = [pathToFileURL(join(tmpdir(), "bench.yaml")).href, workflow(nodes)];
  const position = { line: text.split("\n").length - 1, character: 'result: "{'.length };
  const range = { start: position, end: { ...position, character: position.character + 1 } };
  await send(
    "textDocument/didOpen",
    { textDocument: { uri, languageId: "yaml", version: 0, text } },
    0,
  );
  // Each edit makes a mistake or mends it.
  const diagnostics = await timed((round) => {
    const contentChanges = [{ range, text: round % 2 ? "d" : "x" }];
    return send(
      "textDocument/didChange",
      { textDocument: { uri, version: round + 1 }, contentChanges },
      round % 2 ? 0 : 1,
    );
  });
  const ask = (method) =>
    timed(() => client.sendRequest(`textDocument/${method}`, { textDocument: { uri }, position }));
  console.log(`| ${nodes} | ${diagnostics} | ${await ask("completion")} | ${await ask("hover")} |`);
  await client.sendRequest("shutdown");
  await client.sendNotification("exit");
}

console.log(`Milliseconds: the median (and the 95th percentile) of ${EDITS}.\n`);
console.log("| Nodes | Diagnostics | Completion | Hover |\n| --- | --- | --- | --- |");
for (const nodes of process.argv.length > 2 ? process.argv.slice(2) : [20, 200, 1000])
  await measure(Number(nodes));
