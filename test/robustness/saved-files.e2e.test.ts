// One project, with all its files saved as different editors save them.
import { expect, test } from "vitest";
import { completion, KEY, modelServer } from "../adapters/model-server.js";
import { docket, folder } from "../support/cli.js";

const project = (url) => ({
  "flow.yaml": `version: 1
name: café
agents: agents
steps:
  - node: agent
    label: reply
    agent: writer
    instructions: |
      Say 返金.
      Twice.
    state: [text]
  - { node: code, label: lines, code: { file: lines.js } }
result: ["{text}", "{reply}", "{lines}"]
`,
  "lines.js": "s => `a\nb`.length // of two lines\n",
  "agents/Writer.MD": "---\nname: writer\ntools: []\n---\nYou write.\nBriefly.\n",
  "input.yaml": "text: |\n  naïve\n  text\n",
  "input.json": '{\n\t"text": "naïve\\ntext\\n"\n}\n',
  "docket.config.yaml": `models:
  agent: lab/m
providers:
  lab:
    baseUrl: ${url}
    apiKeyEnv: LAB_API_KEY
`,
  ".env": `LAB_API_KEY=${KEY}\n# A comment.\nOTHER="two"\n`,
  "flow.scenarios.yaml": `workflow: flow.yaml
scenarios:
  - name: two lines
    input: { text: é }
    replies:
      reply:
        value: |
          a
          b
    expect: { output: [é, "a\\nb\\n", 3] }
`,
});

const crlf = (text) => text.replaceAll("\n", "\r\n");

test.each([
  ["a byte order mark and CRLF", (text) => `\ufeff${crlf(text)}`],
  [
    "mixed line endings and empty lines at the end",
    (text) => `${text.replace("\n", "\r\n")}\r\n\n`,
  ],
])("files with %s mean what clean ones do", async (_, save) => {
  const { url, requests } = await modelServer(completion("Done."));
  const files = Object.entries(project(url)).map(([name, text]) => [name, save(text)]);
  const cwd = folder(Object.fromEntries(files));
  const stdin = save(project(url)["input.json"]);
  for (const input of ["input.yaml", "input.json", "-"]) {
    const result = await docket(["run", "flow.yaml", "--input", input], { cwd, stdin });
    expect(result.json()).toEqual(["naïve\ntext\n", "Done.", 3]);
    const { headers, body } = requests.at(-1);
    expect(headers.authorization).toBe(`Bearer ${KEY}`);
    expect(body.messages[0].content).toContain("You write.\nBriefly.\n\nSay 返金.\nTwice.");
  }
  expect(await docket(["test"], { cwd })).toMatchObject({ code: 0 });
});

test.each([
  ["input.json", "run"],
  ["docket.config.yaml", "run"],
  [".env", "run"],
  ["agents/Writer.MD", "run"],
  ["flow.scenarios.yaml", "test"],
])("%s in UTF-16, as PowerShell writes it, is named with the cure", async (name, command) => {
  const files = project((await modelServer(completion("Done."))).url);
  const cwd = folder({ ...files, [name]: Buffer.from(`\ufeff${crlf(files[name])}`, "utf16le") });
  const args = command === "run" ? ["run", "flow.yaml", "--input", "input.json"] : [command];
  const { code, stderr } = await docket(args, { cwd });
  expect([code, stderr]).toEqual([2, expect.stringContaining(`${name}: it is not UTF-8 text`)]);
});

test("piped input in a Windows code page is refused, not misread", async () => {
  const cwd = folder(project((await modelServer(completion("Done."))).url));
  const stdin = Buffer.from('{"text": "naïve"}', "latin1");
  const { code, stderr } = await docket(["run", "flow.yaml", "--input", "-"], { cwd, stdin });
  expect([code, stderr]).toEqual([2, expect.stringContaining("standard input: it is not UTF-8")]);
});
