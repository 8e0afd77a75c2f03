// What the commands refuse before they look for a server.
import { expect, test } from "vitest";
import { docket } from "../support/cli.js";

test.each([
  ["run flow.yaml --temporal --host host.mjs", "Give it to `docket worker`"],
  ["run flow.yaml --temporal --reuse last", "--reuse cannot be used with --temporal"],
  ["run flow.yaml --task-queue other", "--task-queue needs --temporal"],
  ["resume last --temporal --model a/b", "keeps the models"],
  ["prune --temporal", "give just --files DIR"],
  ["prune last --temporal --files shared", "Temporal deletes runs itself"],
  ["prune --files shared", "--files needs --temporal"],
  ["worker --concurrency 0", "whole number from 1"],
])("%s", async (line, message) => {
  const { code, stderr } = await docket(line.split(" "));
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
