import { expect, test } from "vitest";
import { readEnvironment } from "../../src/adapters/dotenv.js";
import { folder } from "../support/cli.js";

test.each([
  "FIRST=1\n   \nSECOND=2\n",
  "FIRST=1\n  # a comment\nSECOND=2",
  "FIRST=1\rSECOND=2\r",
  "\ufeffexport FIRST = '1' # one\r\n\tSECOND=\"2\"\r\n",
  "FIRST=1\nnot a variable\nSECOND=2",
])("no variable of %j is lost", (text) => {
  expect(readEnvironment([folder({ ".env": text })])).toMatchObject({ FIRST: "1", SECOND: "2" });
});
