// Keeps a picture of the run at the foot of a terminal.
import type { WriteStream } from "node:tty";
import type { createLogUpdate } from "log-update";
import type { RunTree } from "../runs/tree/tree.js";
import { frame } from "./frame.js";

const REDRAW_MS = 100;

export class LiveDisplay {
  readonly #timer = setInterval(() => this.#draw(), REDRAW_MS).unref();
  readonly #releases: (() => void)[];
  #update?: ReturnType<typeof createLogUpdate>;
  #drawing = false;

  /** `neighbours` are the other streams that may write to the same terminal. */
  constructor(
    private readonly tree: RunTree,
    private readonly stream: WriteStream,
    neighbours: WriteStream[],
  ) {
    this.#releases = [stream, ...neighbours]
      .filter((it) => it.isTTY)
      .map((it) => this.#yieldTo(it));
    import("log-update").then(({ createLogUpdate }) => {
      // Hiding the cursor would install signal handlers, and Ctrl-C is the command's to handle.
      this.#update = createLogUpdate(stream, { showCursor: true });
    });
  }

  /** Leaves the last picture on the screen. */
  close(): void {
    clearInterval(this.#timer);
    for (const release of this.#releases) release();
    this.#update?.clear();
    this.stream.write(`${this.#picture(this.tree.now)}\n`);
  }

  #picture(now: number): string {
    const { tree, stream } = this;
    const look = { colour: stream.hasColors(), width: stream.columns || 80 };
    return frame(tree, now, look, Math.max(3, (stream.rows || 24) - 2)).join("\n");
  }

  #draw(): void {
    this.#alone(() => this.#update?.(this.#picture(Date.now() - (this.tree.origin ?? Date.now()))));
  }

  #alone(write: () => void): void {
    this.#drawing = true;
    write();
    this.#drawing = false;
  }

  /** What a host logs goes above the picture, and is not drawn over. */
  #yieldTo(stream: WriteStream): () => void {
    const { write } = stream;
    stream.write = (...args: unknown[]): boolean => {
      if (!this.#drawing) this.#alone(() => this.#update?.clear());
      return Reflect.apply(write, stream, args);
    };
    return () => {
      stream.write = write;
    };
  }
}
