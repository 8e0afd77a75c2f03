// Runs code nodes. They share one machine, whose memory is put back after every call.
import type { CodeRequest, CodeResult } from "../language/sandbox-contract.js";
import { type Ending, explain, SANDBOX_LIMITS } from "./ending.js";
import type { Machine } from "./machine.js";

const DRIVER = `
  function run(code, state) {
    if (typeof code !== "function") {
      return thrown("Code must be a function of the state, such as s => ({ total: s.a + s.b })");
    }
    let value;
    try {
      value = code(parse(state));
    } catch (error) {
      return thrown(error);
    }
    if (value !== undefined) return returned(value);
    return thrown("The code returned undefined. Return a value; an object needs parentheses, as in s => ({ total: 1 })");
  }
  return { run, thrown };
`;

interface Shared {
  machine: Machine;
  reset(): boolean;
}

let shared: Shared | undefined;
let loading: Promise<void> | undefined;

async function load(): Promise<void> {
  try {
    const { Machine } = await import("./machine.js");
    const machine = await Machine.create(DRIVER);
    shared = { machine, reset: machine.checkpoint() };
  } finally {
    loading = undefined;
  }
}

export async function runCode({ code, state }: CodeRequest): Promise<CodeResult> {
  // A call that waited for the same machine may have used it up.
  while (!shared) {
    loading ??= load();
    await loading;
  }
  const { machine, reset } = shared;
  try {
    const ending = machine.limited(SANDBOX_LIMITS.milliseconds, () => {
      const input = machine.input(state);
      // The comma makes `function (s) {}` an expression, and unlike parentheses allows a final `;`.
      return machine.call<Ending>("run", machine.evaluate(`0,\n${code}`), input);
    });
    return "value" in ending ? ending : { error: explain(ending, code, machine.isFull()) };
  } finally {
    if (!reset()) shared = undefined;
  }
}
