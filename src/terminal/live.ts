// Keeps a picture, such as that of a run, at the foot of a terminal.
import type { WriteStream } from "node:tty";
import type { createLogUpdate } from "log-update";
import type { RunTree } from "../runs/tree/tree.js";
import { frame } from "./frame.js";
import type { Look } from "./line.js";

const REDRAW_MS = 100;

/** `isLast` is set for the picture that stays on the screen. */
type Picture = (look: Look, height: number, isLast: boolean) => string[];

export class LiveLines {
  readonly #timer = setInterval(() => this.#draw(), REDRAW_MS).unref();
  readonly #releases: (() => void)[];
  #update?: ReturnType<typeof createLogUpdate>;
  #drawing = false;

  /** `neighbours` are the other streams that may write to the same terminal. */
  constructor(
    private readonly picture: Picture,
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
    this.stream.write(`${this.#picture(true)}\n`);
  }

  #picture(isLast: boolean): string {
    const { stream } = this;
    const look = { colour: stream.hasColors(), width: stream.columns || 80 };
    return this.picture(look, Math.max(3, (stream.rows || 24) - 2), isLast).join("\n");
  }

  #draw(): void {
    this.#alone(() => this.#update?.(this.#picture(false)));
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

export class LiveDisplay extends LiveLines {
  constructor(tree: RunTree, stream: WriteStream, neighbours: WriteStream[]) {
    const now = (): number => Date.now() - (tree.origin ?? Date.now());
    super(
      (look, height, isLast) => frame(tree, isLast ? tree.now : now(), look, height),
      stream,
      neighbours,
    );
  }
}
