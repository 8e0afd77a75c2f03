// One QuickJS virtual machine, and the limits on what runs in it.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { workerData } from "node:worker_threads";
import { EvalFlags, Intrinsics, JSException, type JSValueHandle, QuickJS } from "quickjs-wasi";
import type { Completion } from "../completion.js";
import { CODE_FILE, MB, SANDBOX_LIMITS } from "../limits.js";
import { withPrelude } from "./prelude.js";
import { serve } from "./services.js";

/** More would overflow Node's own stack first. */
const STACK_BYTES = 256 * 1024;
/** Small calls fit in this, so that the machine's memory need not grow for them. */
const SPARE_BYTES = 4 * MB;

/** The main thread keeps the time, and sets this flag when it is up. */
const mustStop = (): boolean => Atomics.load(workerData as Int32Array, 0) !== 0;

const wasm = new WebAssembly.Module(
  readFileSync(createRequire(import.meta.url).resolve("quickjs-wasi/quickjs.wasm")),
);

export class Machine {
  /** Set when a run was stopped part-way, after which the machine's memory cannot be trusted. */
  broken = false;
  private inputLength = 0;
  private vm!: QuickJS;
  private functions!: Record<string, JSValueHandle>;

  /** `driver` is JavaScript that follows the prelude and returns the functions that `call` names. */
  static async create(driver: string, version: number): Promise<Machine> {
    const machine = new Machine();
    machine.vm = await QuickJS.create({
      wasm,
      intrinsics: Intrinsics.ALL & ~Intrinsics.PERFORMANCE,
      // The clock also seeds the engine's hash tables. It stands still at zero.
      wasi: (memory) => ({
        clock_time_get(_clock: number, _precision: bigint, result: number): number {
          new DataView(memory.buffer).setBigUint64(result, 0n);
          return 0;
        },
      }),
      timezoneOffset: 0,
      maxStackSize: STACK_BYTES,
      interruptHandler: mustStop,
    });
    const { vm } = machine;
    vm.gcThreshold = SPARE_BYTES / 2;
    const functions = vm.callFunction(
      vm.evalCode(withPrelude(driver, version), "prelude"),
      vm.undefined,
      vm.newFunction("serve", (service, question) =>
        vm.newString(serve(service.toString(), question.toString())),
      ),
    );
    machine.functions = Object.fromEntries(
      functions.keys().map((name) => [name, functions.getProp(name)]),
    );
    return machine;
  }

  /**
   * Records the machine's memory, and gives a function that puts it back byte for byte, which
   * undoes whatever ran in between. That function gives false if the machine has grown since: memory
   * cannot shrink, so it is then better thrown away.
   */
  checkpoint(): () => boolean {
    const { memory, malloc, free, __stack_pointer: stackPointer } = this.vm._getExports();
    // The stack lies below everything else, and a large block is allocated above everything else.
    const start: number = stackPointer.value;
    const end = malloc(SPARE_BYTES);
    free(end);
    const bytes = new Uint8Array(memory.buffer);
    const saved = bytes.slice(start, end);
    return () => {
      // Growing memory empties the views of it.
      if (this.broken || bytes.length === 0) return false;
      bytes.set(saved, start);
      this.inputLength = 0;
      return true;
    };
  }

  /** Runs `work` within the limits. What it throws inside the machine becomes its completion. */
  limited<T>(work: () => T): T | Completion {
    try {
      const result = this.vm.withScope(() => this.catching(work));
      if (!mustStop()) return result;
      this.broken = true;
      return { stopped: "time", stack: (result as { thrown?: Error } | undefined)?.thrown?.stack };
    } catch (error) {
      this.broken = true;
      if (mustStop()) return { stopped: "time" };
      if (error instanceof RangeError) return { stopped: "stack" };
      if (error instanceof JSException || this.isFull()) return { stopped: "memory" };
      return { stopped: "crash", cause: String(error) };
    }
  }

  private catching<T>(work: () => T): T | Completion {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof JSException)) throw error;
      const completion = this.call<Completion>("thrown", error.handle);
      error.dispose();
      return completion;
    }
  }

  private get memoryLimit(): number {
    const { memoryBytes, memoryPerInputCharacter, mostMemoryBytes } = SANDBOX_LIMITS;
    return Math.min(memoryBytes + memoryPerInputCharacter * this.inputLength, mostMemoryBytes);
  }

  /** Whether the machine has ever come near its limit on memory. */
  isFull(): boolean {
    return this.vm._getExports().memory.buffer.byteLength > this.memoryLimit * 0.9;
  }

  /** Data for the machine, as JSON text. It earns the machine more memory. */
  input(text: string): JSValueHandle {
    this.inputLength += text.length;
    this.vm._getExports().qjs_set_memory_limit(this.memoryLimit);
    return this.vm.newString(text);
  }

  /** Evaluates users' code. With top-level `await` its value is a promise of `{ value }`. */
  evaluate(source: string | Uint8Array, { topLevelAwait = false } = {}): JSValueHandle {
    if (typeof source !== "string") return this.vm.evalBytecode(source);
    return this.vm.evalCode(source, CODE_FILE, topLevelAwait ? EvalFlags.ASYNC : 0);
  }

  /** The bytecode of code that is known to parse. Any machine can evaluate it. */
  compile(source: string): Uint8Array {
    return this.vm.compile(source, CODE_FILE);
  }

  /** Calls one of the driver's functions, which answer in JSON text if at all. */
  call<T>(name: string, ...args: JSValueHandle[]): T {
    const target = this.functions[name] as JSValueHandle;
    const answer = this.vm.callFunction(target, this.vm.undefined, ...args);
    return answer.isString ? JSON.parse(answer.toString()) : (undefined as T);
  }

  runPromiseJobs(): void {
    this.vm.executePendingJobs();
  }
}
