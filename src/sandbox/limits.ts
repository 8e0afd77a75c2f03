export const MB = 1024 * 1024;

/** docs/reference/limits.md lists these. */
export const SANDBOX_LIMITS = {
  milliseconds: 5_000,
  millisecondsPerInputMB: 1_000,
  memoryBytes: 64 * MB,
  /** Data takes many times the room of its JSON text, and code may copy it. */
  memoryPerInputCharacter: 32,
  mostMemoryBytes: 1536 * MB,
  tasks: 10_000,
  printedLength: 20_000,
  messageLength: 2_000,
  threads: 32,
} as const;

/** What users' code is called in stack traces. */
export const CODE_FILE = "code";

/** The extra time that code gets for the JSON text that it is given. */
export function millisecondsFor(input: string): number {
  return (input.length / MB) * SANDBOX_LIMITS.millisecondsPerInputMB;
}
