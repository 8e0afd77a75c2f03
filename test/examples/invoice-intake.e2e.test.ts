import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { example, exampleRun } from "./example-run.js";

test("the sample invoice is paid through the sample API, after both approvals", async () => {
  const api = spawn(process.execPath, [example("invoice-intake/api.mjs")]);
  onTestFinished(() => void api.kill());
  const env = { PURCHASING_URL: String(await once(api.stdout, "data")).trim() };
  const payment = () => fetch(`${env.PURCHASING_URL}/payments/INV-2207`);
  const { run, resume, requests } = exampleRun(
    "invoice-intake/invoice-intake.yaml",
    "invoice-host.mjs",
  );

  const started = await run(["--file", `scan=${example("invoice-intake/scan.png")}`], env);
  expect(started.code, started.stderr).toBe(4);
  const [question] = started.json().questions;
  expect([question.address, question.dueAt - question.askedAt]).toEqual([
    "approved",
    48 * 3_600_000,
  ]);

  const accepted = await resume(["--answer", "approved=true"], env);
  expect([accepted.code, (await payment()).status]).toEqual([4, 404]);

  const paid = await resume(
    ["--answer", 'clerk/$turn[0]/$tool[0]/$approve={"approved": true}'],
    env,
  );
  expect(paid.json().output).toEqual({ invoice: "INV-2207", outcome: "paid" });
  expect(await (await payment()).json()).toMatchObject({ order: "PO-1042", amount: 1428 });
  expect(requests()).toEqual([
    { label: "invoice", type: "image/png" },
    { label: "clerk" },
    { label: "clerk" },
  ]);
});
