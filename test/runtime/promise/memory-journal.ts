import { setImmediate } from "node:timers/promises";
import { Journal } from "../../../src/journal/store.js";

/**
 * Enough of a journal to run and resume with, at a fraction of SQLite's cost. As on disk, an event is
 * kept only once it is flushed.
 */
export class MemoryJournal extends Journal {
  #runs = new Map();

  create(header, ...events) {
    this.#runs.set(header.runId, { header, events });
    return this.claim(header.runId);
  }

  claim(runId) {
    const { events } = this.#runs.get(runId);
    const unflushed = [];
    return {
      append: (event) => unflushed.push(JSON.stringify(event)),
      async flush() {
        await setImmediate();
        for (const text of unflushed.splice(0)) events.push(JSON.parse(text));
      },
      mailbox: { read: () => [], atLast() {}, expectNone() {} },
      onMessage() {},
      suspendRecovery() {},
      ask() {},
      withdraw() {},
      keepState() {},
      close() {},
    };
  }

  read(runId) {
    const { header, events } = this.#runs.get(runId);
    return { ...header, events: [...events] };
  }

  reader(runId) {
    const { header, events } = this.#runs.get(runId);
    return { header: () => header, events: () => events };
  }

  standing(runId) {
    return this.summary(runId);
  }

  summary(runId) {
    const last = this.#runs.get(runId).events.at(-1);
    return { status: last.type === "run.end" ? last.status : "interrupted" };
  }
}
