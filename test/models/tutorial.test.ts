// The tutorial as it is written, but for the name of the model and the server's port.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folder } from "../support/cli.js";
import { blocksOf, shell, startShell } from "../support/manual.js";
import { isUnavailable } from "./project.js";
import { FASTEST, MODEL, startOllama } from "./trained-model.mjs";

/** Gives the URL that the server prints. */
async function serve(script, cwd, env) {
  const server = startShell(script.replace(" --port 3000", ""), cwd, env);
  onTestFinished(async () => {
    process.kill(-server.pid, "SIGTERM");
    await once(server, "close");
  });
  let printed = "";
  for await (const chunk of server.stdout.iterator({ destroyOnReturn: false })) {
    printed += chunk;
    const [url] = /http:\/\/[\d.]+:\d+/.exec(printed) ?? [];
    if (url) return server.stdout.resume() && url;
  }
  throw new Error(printed);
}

async function expectSlip(message, cwd) {
  const slipped = readFileSync(join(cwd, "desk.yaml"), "utf8").replace(".topic", ".topc");
  const elsewhere = folder({ "desk.yaml": slipped });
  expect(await shell("docket validate desk.yaml", elsewhere, { code: 2 })).toContain(message);
}

test.skipIf(await isUnavailable(FASTEST))("the tutorial runs on a local model", async () => {
  const ollama = await startOllama(FASTEST);
  onTestFinished(() => ollama.stop());
  const [cwd, env] = [folder(), { OLLAMA_BASE_URL: ollama.url }];
  let url;
  let last;
  for (const { language, marks, text, shown } of blocksOf("docs/tutorial.md")) {
    const [mark, code = 0] = marks;
    if (language === "yaml") writeFileSync(join(cwd, mark), text.replace("qwen3:8b", MODEL));
    if (mark === "slip") await expectSlip(text, cwd);
    if (mark === "serve") url = await serve(text, cwd, env);
    if (mark === "run") {
      const script = text.replaceAll("http://127.0.0.1:3000", url);
      last = await shell(script, cwd, { env, code: Number(code) });
      expect(last).toContain(shown);
    }
  }
  expect(JSON.parse(last).output).toEqual({
    topic: expect.stringMatching(/^(refund|other)$/),
    reply: expect.stringMatching(/\w/),
  });
});
