import { expect, test } from "vitest";
import { journaled } from "./journaled.js";

test("the result that a person gives for a script with no `out` must be text", async () => {
  const hang = (_, { signal }) => new Promise((_, fail) => signal.addEventListener("abort", fail));
  const { run, resume } = journaled({ interpreters: { shell: hang } });
  const script = { node: "script", label: "s", with: "shell", source: "x", state: [] };
  const { questions } = await run({ ...script, timeout: "10ms" });
  expect(questions).toMatchObject([{ address: "s", out: { type: "string" } }]);
  await expect(resume({ answers: { s: 42 } })).rejects.toMatchObject({ code: "invalid_answer" });
  expect((await resume({ answers: { s: "42" } })).output).toEqual({ s: "42" });
});
