// Ending the processes that tools start.
import { spawn } from "node:child_process";

/** Whether a child can lead a process group, which is then killed as one. */
export const HAS_GROUPS = process.platform !== "win32";

/** Kills a child that was started as a group's leader, and everything that it started. */
export function killTree(pid: number): void {
  if (!HAS_GROUPS) {
    spawn("taskkill", ["/pid", String(pid), "/t", "/f"], { stdio: "ignore" }).on("error", () => {});
    return;
  }
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // They have all ended already.
  }
}

/**
 * Has a process (or with a negative id, a group) killed when this one ends, until the returned
 * function is called. No handler runs after `kill -9`, so a small watcher waits for our end of
 * its pipe to close. On Windows, Node does this for every child.
 */
export function killOnExit(id: number): () => void {
  if (!HAS_GROUPS) return () => {};
  const watcher = spawn("/bin/sh", ["-c", 'read _; kill -s KILL -- "$0"', String(id)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    env: {},
  });
  // A system with no /bin/sh can still run tools.
  watcher.on("error", () => {}).unref();
  return () => void watcher.kill("SIGKILL");
}
