// What stored runs were given, they must be given again.
import { expect, test } from "vitest";
import { runCode } from "../../src/sandbox/code.js";
import { openScript } from "../../src/sandbox/script.js";

const USES = '[typeof URL, (1234.5).toLocaleString("de")]';

test.each([
  [1, ["undefined", "1234.5"]],
  [2, ["function", "1.234,5"]],
])("version %i of the sandbox keeps its built-ins", async (version, value) => {
  expect(await runCode({ code: `() => ${USES}`, state: {}, version })).toEqual({ value });
  const session = openScript({}, "run", version);
  expect((await session.start(USES)).result).toEqual({ value });
  session.close();
});
