// The entry point of a worker thread. It does its jobs one at a time.
import { on } from "node:events";
import { type MessagePort, parentPort } from "node:worker_threads";
import { runCode } from "./code.js";
import type { Job, JobReply } from "./jobs.js";
import type { ScriptMachine } from "./script.js";

const port = parentPort as MessagePort;
const sessions = new Map<number, ScriptMachine>();

async function perform(job: Exclude<Job, { type: "forget" }>): Promise<unknown> {
  if (job.type === "code") return runCode(job.code, job.state, job.version);
  if (job.type === "step") return (sessions.get(job.session) as ScriptMachine).take(job.step);
  // Code nodes do not need the parser that this loads.
  const { ScriptMachine } = await import("./script.js");
  const machine = await ScriptMachine.create(job.state, job.version);
  sessions.set(job.session, machine);
  for (const step of job.steps) {
    const taken = machine.take(step);
    if (taken.isLost) return taken;
  }
  return { tasks: [] };
}

port.postMessage("ready" satisfies JobReply);
for await (const [job] of on(port, "message") as AsyncIterable<[Job]>) {
  if (job.type === "forget") {
    sessions.delete(job.session);
    continue;
  }
  const start = performance.now();
  const json = JSON.stringify(await perform(job));
  port.postMessage({ json, elapsedMs: performance.now() - start } satisfies JobReply);
}
