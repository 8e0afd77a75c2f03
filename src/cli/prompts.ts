// Asking the person at the terminal: a run's open questions, and the pauses of --step.
import { createInterface, type Interface } from "node:readline";
import type { Json } from "../base/json.js";
import { parseExactJson } from "../base/numbers.js";
import type { Call } from "../protocol/calls.js";
import type { OpenQuestion } from "../protocol/outcome.js";
import type { Decisions } from "../runtime/questions.js";
import { misfit } from "../schema/fit.js";
import { inform } from "./output.js";
import { describeQuestion } from "./result.js";

/** What a typed line may mean, most literal first. Broken JSON is a slip, and never text. */
function readings(line: string): Json[] {
  const words: Json[] = /^(y|yes|n|no)$/i.test(line) ? [line, /^y/i.test(line)] : [line];
  try {
    return [parseExactJson(line), ...words];
  } catch {
    return /^["[{]/.test(line) ? [] : words;
  }
}

export class Prompts {
  readonly #leftOpen = new Set<string>();
  #input?: Interface;
  #lines?: AsyncIterator<string>;

  /** Aborting `controller` ends any prompt, and quitting one aborts it. */
  constructor(private readonly controller: AbortController) {
    controller.signal.addEventListener("abort", () => this.close());
  }

  async step({ kind, address, request }: Call): Promise<void> {
    inform(`\nNext: the ${kind} call at ${address}\n${JSON.stringify(request, null, 2)}`);
    const line = await this.#read("Enter makes the call, q stops the run: ");
    if (line === undefined || /^q/i.test(line)) this.controller.abort();
  }

  /** Undefined if the person settles none of the questions. */
  async decide(questions: OpenQuestion[]): Promise<Decisions | undefined> {
    for (const question of questions) {
      if (this.#leftOpen.has(question.address)) continue;
      inform(`\n${describeQuestion(question)}`);
      const decision = await this.#decideOne(question);
      // Each is stored as soon as it is given, so that Ctrl-C at the next prompt loses nothing.
      if (decision) return decision;
      if (this.controller.signal.aborted) break;
      this.#leftOpen.add(question.address);
    }
    return undefined;
  }

  close(): void {
    this.#input?.close();
  }

  async #decideOne({ address, out, tool, approval }: OpenQuestion): Promise<Decisions | undefined> {
    const answer = approval ? "Approve? y, n or JSON" : "Answer";
    const wanted = tool === undefined ? answer : 'Its result, or "retry"';
    for (;;) {
      const line = await this.#read(`${wanted} (Enter leaves it open): `);
      if (!line) return undefined;
      if (tool !== undefined && line === "retry") return { retry: [address] };
      const values = readings(line).map((reading) =>
        approval && typeof reading === "boolean" ? { approved: reading } : reading,
      );
      const value = values.find((reading) => !misfit(out, reading, "It"));
      if (value !== undefined) return { answers: { [address]: value } };
      inform(
        misfit(out, values[0] ?? line, "That", { forPerson: true }) ?? "That is not valid JSON.",
      );
    }
  }

  /** Undefined once the input has ended or the run is cancelled. */
  async #read(prompt: string): Promise<string | undefined> {
    if (this.controller.signal.aborted) return undefined;
    // `--input -` has read it all.
    if (!this.#input && process.stdin.readableEnded) return undefined;
    // The terminal keeps its own line editing, so that Ctrl-C stays a signal.
    this.#input ??= createInterface({ input: process.stdin, terminal: false });
    this.#lines ??= this.#input[Symbol.asyncIterator]();
    process.stderr.write(prompt);
    const { done, value } = await this.#lines.next();
    if (done || !process.stdin.isTTY) inform("");
    return done ? undefined : value.trim();
  }
}
