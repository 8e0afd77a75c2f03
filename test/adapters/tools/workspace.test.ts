import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { workspaceTools } from "../../../src/adapters/tools/workspace.js";
import { openStore, parse, run } from "../../../src/index.js";
import { call, scratchFolder } from "./calling.js";

function workspace(files = {}) {
  const outer = scratchFolder();
  const root = join(outer, "work");
  for (const [name, text] of Object.entries<string | Buffer>(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const tools = workspaceTools(root);
  return { outer, root, tools, use: (name, args?) => call(tools[name], args) };
}

describe("the workspace", () => {
  it("is made on first use", async () => {
    const { root, use } = workspace();
    expect(existsSync(root)).toBe(false);
    expect(await use("ls")).toBe("The folder is empty.");
    await use("write", { path: "a/b/返金.txt", content: "yes\n" });
    expect(await use("read", { path: "a\\b\\返金.txt" })).toBe("yes\n");
    expect(await use("read", { path: join(root, "a/b/返金.txt") })).toBe("yes\n");
  });

  it("has only one tool that is not repeatable", () => {
    const { tools } = workspace();
    expect(Object.keys(tools).filter((name) => !tools[name].repeatable)).toEqual(["edit"]);
  });

  it("cannot be left by any tool", async () => {
    const { outer, root, use } = workspace({ "in.txt": "in", "../work2/out.txt": "out" });
    const other = join(outer, "work2");
    symlinkSync(other, join(root, "folder"));
    symlinkSync(join(other, "out.txt"), join(root, "file"));
    symlinkSync(join(other, "new"), join(root, "dangling"));
    const paths = ["..", "../work2/out.txt", "a/../../x", join(other, "out.txt"), "file"];
    const extras = {
      read: {},
      ls: {},
      find: {},
      grep: { pattern: "out" },
      write: { content: "x" },
      edit: { oldText: "out", newText: "x" },
    };
    for (const path of [...paths, "folder", "folder/new/x", "dangling", "dangling/x"]) {
      for (const [name, extra] of Object.entries(extras)) {
        await expect(use(name, { path, ...extra })).rejects.toThrow(/outside|link to nothing/);
      }
    }
    expect(await use("grep", { pattern: "out" })).toBe("No line matches.");
    expect(await use("find", { pattern: "../**" })).toBe("No file matches.");
    expect(readdirSync(other)).toEqual(["out.txt"]);
    expect(readFileSync(join(other, "out.txt"), "utf8")).toBe("out");
  });

  it("may be a link, hold links within itself, and lie under .docket", async () => {
    const { outer, root } = workspace({ "..a": "text" });
    symlinkSync("..a", join(root, "b"));
    symlinkSync(root, join(outer, ".docket"));
    const { read } = workspaceTools(join(outer, ".docket"));
    expect(await call(read, { path: "b" })).toBe("text");
    expect(await call(read, { path: join(outer, ".docket/..a") })).toBe("text");
  });

  it("keeps a project's keys, journal and history to itself", async () => {
    const hidden = [
      ".env",
      "api/.env.local",
      ".docket/runs.db",
      ".git/config",
      "docket.config.yaml",
    ];
    const names = [...hidden, ".env.example", "node_modules/a/index.js"];
    const { root, use } = workspace(Object.fromEntries(names.map((name) => [name, "KEY="])));
    symlinkSync(".env", join(root, "alias"));
    for (const path of [...hidden, "alias", ".ENV"]) {
      await expect(use("read", { path })).rejects.toThrow("may hold keys");
      await expect(use("write", { path, content: "" })).rejects.toThrow("may hold keys");
    }
    expect(await use("ls")).toBe(".env.example\nalias\napi/\nnode_modules/");
    expect(await use("grep", { pattern: "KEY" })).toBe(".env.example:1:KEY=");
    expect(await use("find", { path: "node_modules" })).toBe("node_modules/a/index.js");
  });

  it("hides a journal whatever its folder is called, and nothing beside it", async () => {
    const { root, use } = workspace({
      "runs/notes": "",
      "runs/workspaces/a/b": "",
      "claims/c": "",
    });
    const store = openStore(join(root, "runs"));
    await run(await parse({ version: 1, name: "empty", steps: [] }), {}, { store });
    expect(await use("find")).toBe("claims/c\nruns/notes");
    for (const path of ["runs/journal.db", "runs/journal.db-wal", "runs/workspaces/a/b"]) {
      await expect(use("write", { path, content: "" })).rejects.toThrow("leave it alone");
    }
    store.close();
  });

  it("says what is wrong with a file, without its own location", async () => {
    const { root, use } = workspace({ "a/image": Buffer.from([1, 0, 2]) });
    execFileSync("mkfifo", [join(root, "pipe")]);
    await expect(use("read", { path: "gone" })).rejects.toThrow(
      /^Cannot use "gone": no such file or directory\.$/,
    );
    await expect(use("read", { path: "a" })).rejects.toThrow('"a" is a folder.');
    await expect(use("read", { path: "a/image" })).rejects.toThrow("not UTF-8 text");
    await expect(use("read", { path: "pipe" })).rejects.toThrow("not an ordinary file");
    await expect(use("write", { path: "pipe", content: "" })).rejects.toThrow("not an ordinary");
  });
});

describe("read", () => {
  it("gives a long file in parts that add up to all of it", async () => {
    const text = Array.from({ length: 5000 }, (_, n) => `line ${n}\n`).join("");
    const { use } = workspace({ long: text });
    const [first, note] = (await use("read", { path: "long" })).split("[Truncated");
    const offset = Number(/offset (\d+)/.exec(note)?.[1]);
    expect(first + (await use("read", { path: "long", offset }))).toBe(text);
    expect(await use("read", { path: "long", offset: 2, limit: 1 })).toBe("line 1\n");
    await expect(use("read", { path: "long", offset: 5001 })).rejects.toThrow("only 5000 lines");
  });

  it("cuts one huge line between characters, and reads an empty file", async () => {
    const { use } = workspace({ wide: `a${"😀".repeat(50_000)}`, empty: "" });
    expect(await use("read", { path: "wide" })).toMatch(/^a(😀){14999}\n\[Truncated/u);
    expect(await use("read", { path: "empty" })).toBe("");
  });
});

describe("find and grep", () => {
  const files = { "b.ts": "One\r\ntwo\r\n", "a.md": "one", "src/c.ts": "", "src/d/e.js": "one" };

  it.each([
    [{}, "a.md b.ts src/c.ts src/d/e.js"],
    [{ pattern: "*.ts" }, "b.ts src/c.ts"],
    [{ pattern: "./*.ts" }, "b.ts"],
    [{ pattern: "src/**/?.{js,ts}" }, "src/c.ts src/d/e.js"],
    [{ pattern: "d/*", path: "src" }, "src/d/e.js"],
  ])("find %j gives %s", async (args, paths) => {
    expect(await workspace(files).use("find", args)).toBe(paths.replaceAll(" ", "\n"));
  });

  it.each([
    [{ pattern: "one" }, "a.md:1:one src/d/e.js:1:one"],
    [{ pattern: "^one$", ignoreCase: true, glob: "*.ts" }, "b.ts:1:One"],
    [{ pattern: "o$", path: "b.ts" }, "b.ts:2:two"],
  ])("grep %j gives %s", async (args, lines) => {
    expect(await workspace(files).use("grep", args)).toBe(lines.replaceAll(" ", "\n"));
  });

  it("cap what they give, with a note", async () => {
    const result = await workspace({ a: "match\n".repeat(50_000) }).use("grep", { pattern: "m" });
    expect(result.length).toBeLessThan(31_000);
    expect(result).toMatch(/\n\[Truncated after \d+ lines/);
  });

  it("come back from a pattern that is broken or would never finish", async () => {
    const name = `${"a".repeat(100)}!`;
    const { use } = workspace({ [name]: name });
    await expect(use("grep", { pattern: "(" })).rejects.toThrow("Invalid regular expression");
    await expect(use("grep", { pattern: "(a+)+$" })).rejects.toThrow("takes too long");
    expect(await use("find", { pattern: `${"*a".repeat(40)}b` })).toBe("No file matches.");
    await expect(use("find", { pattern: "{a,b}".repeat(40) })).rejects.toThrow("alternatives");
  });

  it("stop when the call is aborted", async () => {
    const aborted = AbortSignal.abort(new Error("stop"));
    await expect(call(workspace(files).tools.find, {}, aborted)).rejects.toThrow("stop");
  });
});

describe("edit", () => {
  it("inserts text as it is, and keeps a file's BOM and line endings", async () => {
    const { root, use } = workspace({ a: "\uFEFFone\r\ntwo\r\nthree\r\n" });
    await use("edit", { path: "a", oldText: "one\ntwo", newText: "$&\n2" });
    expect(readFileSync(join(root, "a"), "utf8")).toBe("\uFEFF$&\r\n2\r\nthree\r\n");
  });

  it("changes nothing unless the place is certain", async () => {
    const { use } = workspace({ a: "x x" });
    const edit = { path: "a", oldText: "x", newText: "y" };
    await expect(use("edit", edit)).rejects.toThrow("2 times");
    await expect(use("edit", { ...edit, oldText: "z" })).rejects.toThrow("is not in");
    expect(await use("edit", { ...edit, replaceAll: true })).toBe("Made 2 replacements in a.");
    expect(await use("read", { path: "a" })).toBe("y y");
  });
});
