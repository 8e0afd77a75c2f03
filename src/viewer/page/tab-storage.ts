// Values that outlast a link or a reload, and go with the browser's tab.
import { useEffect, useState } from "preact/hooks";

export class TabStorage<Value> {
  readonly #listeners = new Set<() => void>();
  #loaded?: Map<string, Value>;

  constructor(private readonly name: string) {}

  get all(): Map<string, Value> {
    this.#loaded ??= new Map(JSON.parse(sessionStorage.getItem(this.name) ?? "[]"));
    return this.#loaded;
  }

  /** Undefined deletes it. */
  set(key: string, value: Value | undefined): void {
    if (value === undefined) this.all.delete(key);
    else this.all.set(key, value);
    for (const listener of this.#listeners) listener();
    try {
      sessionStorage.setItem(this.name, JSON.stringify([...this.all]));
    } catch {
      // Past the browser's quota, it still lasts until a reload.
    }
  }

  /** Gives the function that unsubscribes. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

/** All that is stored. The component is drawn again whenever it changes. */
export function useStored<Value>(storage: TabStorage<Value>): Map<string, Value> {
  const [, setVersion] = useState(0);
  useEffect(() => storage.subscribe(() => setVersion((version) => version + 1)), [storage]);
  return storage.all;
}
