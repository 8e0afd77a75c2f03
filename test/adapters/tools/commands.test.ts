import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { commandTools } from "../../../src/adapters/tools/commands.js";
import { call, eventually, isRunning, pidIn, scratchFolder } from "./calling.js";

function command(written, env = {}) {
  const cwd = join(scratchFolder(), "work");
  const { tool } = commandTools(
    { tool: written },
    { cwd, env: { PATH: process.env.PATH, ...env } },
  );
  return { tool, cwd };
}

const sh = (script) => ["sh", "-c", script];
const WITH_CHILD = sh("sleep 100 & echo $! > pid; wait");

describe("a command", () => {
  it("gives its exit code and output as a value, from the workspace", async () => {
    const { tool, cwd } = command(sh("cat; pwd; echo oops >&2; exit 3"));
    expect(await call(tool)).toEqual({ exitCode: 3, stdout: `${cwd}\n`, stderr: "oops\n" });
    expect(tool.repeatable).toBe(false);
  });

  it("never counts as a success when a signal ends it", async () => {
    expect((await call(command(sh("kill -9 $$")).tool)).exitCode).toBe(137);
  });

  it("is split at spaces outside quotes, and takes arguments without a shell", async () => {
    const { tool } = command(`printf '%s|' "a \\"b" '' c="d e" '&&'`);
    const { stdout } = await call(tool, { args: ["$HOME; echo *", "two words"] });
    expect(stdout).toBe('a "b||c=d e|&&|$HOME; echo *|two words|');
  });

  it("can refuse arguments", async () => {
    const { tool } = command({ run: "echo hi", args: false });
    expect(tool.parameters).toMatchObject({ properties: {}, additionalProperties: false });
    expect((await call(tool)).stdout).toBe("hi\n");
  });

  it.each([
    ["npm ci && npm test", "without a shell"],
    ["ls | wc", "without a shell"],
    ["make 2>log", "without a shell"],
    ["CI=1 npm test", 'under "env"'],
    ['echo "open', "never closed"],
    [" ", "no program"],
  ])("cannot be %j", (line, problem) => {
    expect(() => command(line)).toThrow(problem);
  });

  it("fails when its program is missing", async () => {
    await expect(call(command("./gone").tool)).rejects.toThrow(
      'The command "tool" cannot start: there is no program "./gone".',
    );
  });

  it("keeps the start and the end of long output", async () => {
    const { stdout } = await call(command("seq 500000").tool);
    const [, head, dropped, tail] = /^(.*)\n\[Truncated: (\d+) .*?\]\n(.*)$/s.exec(stdout) ?? [];
    expect(head.startsWith("1\n2\n") && tail.endsWith("\n500000\n")).toBe(true);
    expect([head.length, tail.length, Number(dropped)]).toEqual([15_000, 15_000, 3_358_895]);
  });

  it("gets no key unless it is given one, and cannot print any", async () => {
    const env = { OPENAI_API_KEY: "sk-made-up-1", CI_TOKEN: "made-up-token", COLOUR: "turquoise" };
    const run = sh('echo "[$OPENAI_API_KEY] $COLOUR $GIVEN"; cat copy >&2');
    const { tool, cwd } = command({ run, env: { GIVEN: "${CI_TOKEN}" } }, env);
    await call(tool);
    writeFileSync(join(cwd, "copy"), env.OPENAI_API_KEY);
    expect(await call(tool)).toMatchObject({
      stdout: "[] turquoise ${CI_TOKEN}\n",
      stderr: "${OPENAI_API_KEY}",
    });
  });
});

describe("a command's children die", () => {
  it.each([
    [false, "outcome_unknown"],
    [true, "timeout"],
  ])("at its timeout, which with repeatable %s is %s", async (repeatable, code) => {
    const { tool, cwd } = command({ run: WITH_CHILD, timeout: "1s", repeatable });
    await expect(call(tool)).rejects.toMatchObject({ code });
    const pid = await pidIn(join(cwd, "pid"));
    await eventually(() => isRunning(pid)).toBe(false);
  });

  it("when the call is aborted", async () => {
    const { tool, cwd } = command(WITH_CHILD);
    const controller = new AbortController();
    const calling = call(tool, {}, controller.signal);
    const pid = await pidIn(join(cwd, "pid"));
    controller.abort(new Error("stop"));
    await expect(calling).rejects.toThrow("stop");
    await eventually(() => isRunning(pid)).toBe(false);
  });

  it("when it ends before them", async () => {
    const { stdout } = await call(command(sh("sleep 100 & echo $!")).tool);
    await eventually(() => isRunning(Number(stdout))).toBe(false);
  });

  it("when Docket itself is killed", async () => {
    const cwd = scratchFolder();
    const built = new URL("../../../dist/adapters/tools/commands.js", import.meta.url);
    const script = `
      const { commandTools } = await import("${built}");
      const { tool } = commandTools({ tool: ${JSON.stringify(WITH_CHILD)} }, { cwd: "." });
      tool.run({}, { signal: new AbortController().signal });
      setImmediate(() => console.log("started"));`;
    const docket = spawn(process.execPath, ["--input-type=module", "-e", script], { cwd });
    await new Promise((resolve) => docket.stdout.once("data", resolve));
    const pid = await pidIn(join(cwd, "pid"));
    expect(isRunning(pid)).toBe(true);
    docket.kill("SIGKILL");
    await eventually(() => isRunning(pid)).toBe(false);
  });
});
