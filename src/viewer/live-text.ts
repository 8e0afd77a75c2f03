// What agents are writing right now. The journal never stores it, so the process of a run serves it on
// loopback, and leaves the port and a token beside the journal, where only its own user can read them.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import type { RunEvent } from "../protocol/events.js";

/** The text so far of each turn that is under way, by its address. */
export type LiveText = Record<string, string>;

const ANSWER_MS = 1000;

const fileOf = (directory: string, runId: string): string =>
  join(directory, "live", `${encodeURIComponent(runId)}.json`);

/** The live text of the runs that this process is running. */
export class LiveTexts {
  readonly #runs = new Map<string, Map<string, string>>();

  add(runId: string, event: RunEvent): void {
    const { type, address } = event;
    const texts = this.#runs.get(runId);
    if (type === "call.delta") {
      const soFar = (texts?.get(address) ?? "") + event.text;
      this.#runs.set(runId, (texts ?? new Map()).set(address, soFar));
    }
    if (type === "call.retry" || type === "call.end") texts?.delete(address);
    if (type === "run.end" || texts?.size === 0) this.#runs.delete(runId);
  }

  of(runId: string): LiveText | undefined {
    const texts = this.#runs.get(runId);
    return texts && Object.fromEntries(texts);
  }
}

/** Listens from the first piece of text on, so a run that streams none opens nothing. */
export class LiveTextServer {
  readonly #texts = new LiveTexts();
  readonly #file: string;
  #listening?: Promise<Server | undefined>;

  constructor(
    directory: string,
    private readonly runId: string,
  ) {
    this.#file = fileOf(directory, runId);
  }

  add(event: RunEvent): void {
    this.#texts.add(this.runId, event);
    if (event.type !== "call.delta") return;
    // A run that may not listen goes on all the same.
    this.#listening ??= this.#listen().catch(() => undefined);
  }

  async close(): Promise<void> {
    const server = await this.#listening;
    if (!server) return;
    server.close();
    server.closeAllConnections();
    await rm(this.#file, { force: true });
  }

  async #listen(): Promise<Server> {
    const { createServer } = await import("node:http");
    const token = randomUUID();
    const server = createServer(({ headers }, response) => {
      if (headers.authorization !== `Bearer ${token}`) response.writeHead(401).end();
      else response.end(JSON.stringify(this.#texts.of(this.runId) ?? {}));
    });
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    const { port } = server.address() as AddressInfo;
    await mkdir(dirname(this.#file), { recursive: true });
    await writeFile(this.#file, JSON.stringify({ port, token }), { mode: 0o600 });
    return server;
  }
}

/** Undefined if the run's process is not writing any, or is too busy to say. */
export async function readLiveText(
  directory: string,
  runId: string,
): Promise<LiveText | undefined> {
  try {
    const { port, token } = JSON.parse(await readFile(fileOf(directory, runId), "utf8"));
    const response = await fetch(`http://127.0.0.1:${Number(port)}/`, {
      headers: { authorization: `Bearer ${token}` },
      signal: AbortSignal.timeout(ANSWER_MS),
    });
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}
