// Runs code nodes. They share one machine, whose memory is put back after every call.
import type { JSValueHandle } from "quickjs-wasi";
import type { Completion } from "../completion.js";
import { Machine } from "./machine.js";

const DRIVER = `
  function run(code, state) {
    if (typeof code !== "function") {
      return thrown(new Error("Code must be a function of the state, such as s => ({ total: s.a + s.b })"));
    }
    let value;
    try {
      value = code(parse(state));
    } catch (error) {
      return thrown(error);
    }
    if (value !== undefined) return returned(value);
    return thrown(new Error("The code returned undefined. Return a value; an object needs parentheses, as in s => ({ total: 1 })"));
  }
  return { run, thrown };
`;

interface Shared {
  machine: Machine;
  reset(): boolean;
}

/** By the sandbox's version. */
const machines = new Map<number, Shared>();

async function createShared(version: number): Promise<Shared> {
  const machine = await Machine.create(DRIVER, version);
  return { machine, reset: machine.checkpoint() };
}

const REMEMBERED_CODES = 2_000;
/** Code that has run before, with its bytecode once it has run twice. */
const seen = new Map<string, Uint8Array | undefined>();

/** Parsing is most of the cost of a small call, but saving bytecode pays only if it is used. */
function evaluate(machine: Machine, code: string): JSValueHandle {
  const bytecode = seen.get(code);
  if (bytecode) return machine.evaluate(bytecode);
  // The comma makes `function (s) {}` an expression, and unlike parentheses allows a final `;`.
  const source = `0,\n${code}`;
  const value = machine.evaluate(source);
  if (seen.size >= REMEMBERED_CODES) seen.clear();
  seen.set(code, seen.has(code) ? machine.compile(source) : undefined);
  return value;
}

export async function runCode(
  code: string,
  state: string,
  version: number,
): Promise<{ completion: Completion; isFull: boolean }> {
  const shared = machines.get(version) ?? (await createShared(version));
  const { machine, reset } = shared;
  const completion = machine.limited(() => {
    const input = machine.input(state);
    return machine.call<Completion>("run", evaluate(machine, code), input);
  });
  const isFull = machine.isFull();
  if (reset()) machines.set(version, shared);
  else machines.delete(version);
  return { completion, isFull };
}
