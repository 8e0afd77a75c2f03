// Answers that reach the very service which holds their branches.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { resume } from "../../src/index.js";
import { folder } from "../support/cli.js";
import { open, storeIn } from "./local.js";
import { ask, asked, beside, gate, tool, until, walksOf } from "./service.js";

/** The run "a" holds the questions `approve` and `check` for as long as `slow` works. */
async function holding(afterCheck = []) {
  const [directory, slow, ship] = [folder(), gate(), { run: vi.fn(() => 1) }];
  const [host, onError] = [{ tools: { slow, ship } }, vi.fn()];
  const runs = await open(host, { directory, onError });
  onTestFinished(() => slow.open());
  const workflow = await beside(
    [ask("approve"), tool("ship")],
    [ask("check"), ...afterCheck],
    [tool("slow")],
  );
  await runs.start(workflow, {}, { runId: "a" });
  await asked(runs, "a", 2);
  const sqlite = new Database(join(directory, "journal.db"));
  onTestFinished(() => void sqlite.close());
  const answer = (answers, service = runs) => service.answer("a", { answers, by: "finance" });
  return { directory, host, slow, ship, runs, sqlite, answer };
}

async function answersIn(runs) {
  const { events } = await runs.read("a");
  return events
    .filter(({ source, status }) => source === "person" && status === "complete")
    .map(({ address, reply }) => [address, reply.value]);
}

describe("an answer to a held branch", () => {
  it("is in the journal once it is accepted, and only once", async () => {
    const { runs, slow, ship, answer } = await holding();
    const expected = [
      ["approve", true],
      ["check", false],
    ];
    await answer({ approve: true, check: false });
    expect(await answersIn(runs)).toEqual(expected);
    await answer({ approve: true });
    slow.open();
    expect(await runs.result("a")).toMatchObject({ status: "complete", state: { check: false } });
    expect(await answersIn(runs)).toEqual(expected);
    expect([ship.run.mock.calls.length, await walksOf(runs, "a")]).toEqual([1, 1]);
  });

  it("outlasts a crash at that moment", async () => {
    const { directory, host, answer } = await holding();
    const image = folder();
    await answer({ check: false });
    cpSync(directory, image, { recursive: true });
    const answers = { approve: true, slow: "done" };
    const result = await resume("a", { store: storeIn(image), host, answers });
    expect(result).toMatchObject({ status: "complete", state: { check: false } });
  });

  it("is not stored if another one with it does not fit", async () => {
    const { runs, answer } = await holding();
    await expect(answer({ approve: true, check: "no" })).rejects.toMatchObject({
      code: "invalid_answer",
    });
    expect(await answersIn(runs)).toEqual([]);
    await asked(runs, "a", 2);
  });

  it("wins over a second one that is given at the same moment", async () => {
    const { runs, answer } = await holding();
    const tries = await Promise.allSettled([true, false].map((approve) => answer({ approve })));
    expect(tries).toMatchObject([
      { status: "fulfilled" },
      { reason: { code: "already_answered" } },
    ]);
    expect(await answersIn(runs)).toEqual([["approve", true]]);
  });

  it("loses to one from another store that the run has not seen yet", async () => {
    const { directory, runs, slow, answer } = await holding();
    const other = await open({}, { directory });
    const [first, second] = [
      answer({ approve: false }, other),
      answer({ approve: true, check: true }),
    ];
    await expect(second).rejects.toMatchObject({ code: "already_answered" });
    await first;
    slow.open();
    expect(await runs.result("a")).toMatchObject({ questions: [{ address: "check" }] });
    expect(await answersIn(runs)).toEqual([["approve", false]]);
  });

  it("loses to a termination that the run has not seen yet", async () => {
    const { directory, ship, slow, answer } = await holding();
    const terminating = (await open({}, { directory })).terminate("a");
    await expect(answer({ approve: true })).rejects.toMatchObject({ code: "run_terminated" });
    slow.open();
    await terminating;
    expect(ship.run).not.toHaveBeenCalled();
  });

  it("is kept for a resume if an earlier branch's failure has unwound its own", async () => {
    const { runs, slow, ship, answer } = await holding();
    ship.run.mockRejectedValueOnce(new Error("No."));
    await answer({ approve: true });
    const failure = expect.objectContaining({ address: "ship", status: "failed" });
    await until(async () => expect((await runs.read("a")).events).toContainEqual(failure));
    await answer({ check: false });
    expect(await answersIn(runs)).toEqual([["approve", true]]);
    slow.open();
    expect((await runs.result("a")).status).toBe("failed");
    await runs.resume("a");
    expect(await runs.result("a")).toMatchObject({ status: "complete", state: { check: false } });
  });

  it("is refused after the deadline, although the branch has not woken yet", async () => {
    const { runs, answer } = await holding([ask("soon", { deadline: "1h", default: false })]);
    await answer({ check: true });
    await until(async () =>
      expect((await runs.get("a")).questions.map(({ address }) => address)).toContain("soon"),
    );
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
    onTestFinished(() => void vi.useRealTimers());
    await expect(answer({ soon: true })).rejects.toMatchObject({ code: "deadline_passed" });
    expect(await answersIn(runs)).toEqual([["check", true]]);
  });

  it("is refused if the journal has been deleted", async () => {
    const { directory, ship, answer } = await holding();
    rmSync(directory, { recursive: true });
    await expect(answer({ approve: true })).rejects.toMatchObject({ code: "unknown_run" });
    expect(ship.run).not.toHaveBeenCalled();
  });

  it("leaves the run unharmed if the journal fails before it is taken", async () => {
    const { runs, sqlite, slow, answer } = await holding();
    sqlite.exec("ALTER TABLE mailbox RENAME TO hidden");
    await expect(answer({ approve: true })).rejects.toThrow("journal");
    sqlite.exec("ALTER TABLE hidden RENAME TO mailbox");
    await answer({ approve: true, check: true });
    slow.open();
    expect((await runs.result("a")).status).toBe("complete");
    expect(await walksOf(runs, "a")).toBe(1);
  });

  const FAULTS = {
    "its row": "SELECT RAISE(ABORT, 'no room')",
    // A deferred constraint is checked only then.
    "the commit": "INSERT INTO children VALUES (1)",
  };

  describe.each(Object.keys(FAULTS))("if %s fails", (fault) => {
    it.each([false, true])("starts no step and leaves no gap (shared: %s)", async (isShared) => {
      const { runs, sqlite, slow, ship, answer } = await holding();
      sqlite.exec(`
        CREATE TABLE parents (key INTEGER PRIMARY KEY);
        CREATE TABLE children (parent REFERENCES parents DEFERRABLE INITIALLY DEFERRED);
        CREATE TRIGGER fault BEFORE INSERT ON batches WHEN NEW.body LIKE '%finance%'
        BEGIN ${FAULTS[fault]}; END`);
      const { events } = await runs.read("a");
      const stopped = runs.result("a");
      const answering = answer({ approve: true });
      if (isShared) slow.open();
      await expect(answering).rejects.toThrow("journal");
      slow.open();
      expect((await stopped).status).toBe("failed");
      await runs.close();
      expect(ship.run).not.toHaveBeenCalled();
      expect((await runs.read("a")).events).toEqual(events);
      await asked(runs, "a", 2);
    });
  });
});
