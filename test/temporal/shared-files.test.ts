import { rmdirSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { expect, test, vi } from "vitest";
import { SharedFiles } from "../../src/temporal/shared-files.js";
import { folder } from "../support/cli.js";

vi.mock("node:fs/promises", async (original) => {
  const real = await original();
  return { ...real, mkdir: vi.fn(real.mkdir) };
});

test("a file is stored and held although a prune has just deleted its empty folder of holders", async () => {
  const real = await vi.importActual("node:fs/promises");
  mkdir.mockImplementationOnce(async (path, options) => {
    await real.mkdir(path, options);
    rmdirSync(path);
  });
  const files = new SharedFiles(folder(), "one", undefined);
  const hash = await files.putFile(Buffer.from("text"));
  expect([files.fileHolders(hash), files.hasFile(hash)]).toEqual([["one"], true]);
  expect(Buffer.from(await files.readFile(hash)).toString()).toBe("text");
});
