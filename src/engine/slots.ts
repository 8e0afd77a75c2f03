/**
 * The limit on how many lanes of one map or parallel work at once. A lane that sleeps gives up its
 * slot. Once all that are left sleep, the node gives up the slot that it holds further out.
 */
export class Slots {
  #held: number;
  #sleepers = 0;
  /** Lanes that have woken, in line for a slot. */
  readonly #woken: (() => void)[] = [];
  /** Settles once the node holds its own slot again. */
  #regained?: Promise<void>;

  /** All slots start out held. `startLane` uses a free one for work not yet begun, if any is left. */
  constructor(
    private readonly limit: number,
    private readonly startLane: () => boolean,
    private readonly outer?: Slots,
  ) {
    this.#held = limit;
  }

  /** Whether a lane should hand on its slot before it begins more work. */
  get wanted(): boolean {
    return this.#woken.length > 0;
  }

  /** Gives up the caller's slot until the sleep is over. */
  async lendDuring(sleep: Promise<void>): Promise<void> {
    this.#lend();
    try {
      await sleep;
    } finally {
      await this.#regain();
    }
  }

  /** For a lane that has no more work. */
  release(): void {
    const woken = this.#woken.shift();
    woken?.();
    if (woken || this.startLane()) return;
    this.#held--;
    if (this.#held === 0 && this.#sleepers > 0 && this.outer) this.outer.#lend();
  }

  #lend(): void {
    this.#sleepers++;
    // Later, because a new lane may go to sleep too, and a long list would exhaust the stack.
    void Promise.resolve().then(() => this.release());
  }

  async #regain(): Promise<void> {
    if (this.#held === this.limit) await new Promise<void>((take) => this.#woken.push(take));
    else if (this.#held++ === 0 && this.outer) this.#regained = this.outer.#regain();
    await this.#regained;
    this.#sleepers--;
  }
}
