import { execFile } from "node:child_process";

/** Runs Node with a small heap. The timeout only catches work that would never end. */
export function runCapped(args, { cwd, heapMB }) {
  const flags = [`--max-old-space-size=${heapMB}`, "--expose-gc"];
  const env = { ...process.env, DOCKET_HOME: "" };
  const options = { cwd, env, timeout: 880_000, killSignal: "SIGKILL", maxBuffer: 2 ** 28 };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [...flags, ...args], options, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
}
