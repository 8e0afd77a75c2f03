import { defineConfig } from "vitest/config";

// These push the limits in child processes, and take minutes.
const STRESS = "test/robustness/{limits,memory}.test.ts";
// These start many processes, or try many cases.
const END_TO_END = "test/**/*.e2e.test.ts";
// These mock a module, which needs a worker of their own.
const MOCKING =
  "test/{runtime/stalls,runtime/promise/promise,journal/disk-space,temporal/shared-files}.test.ts";

export default defineConfig({
  test: {
    // Many tests only wait for a child process, so no core need be kept free.
    maxWorkers: "100%",
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{integration,models}/**", STRESS, END_TO_END, MOCKING],
          // Loading the source anew for each file would take longer than the tests do.
          isolate: false,
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      { test: { name: "mocking", include: [MOCKING], testTimeout: 60_000 } },
      { test: { name: "e2e", include: [END_TO_END], testTimeout: 120_000, hookTimeout: 120_000 } },
      { test: { name: "stress", include: [STRESS], testTimeout: 240_000 } },
      {
        test: {
          name: "integration",
          include: ["test/integration/**/*.test.ts"],
          testTimeout: 240_000,
          hookTimeout: 240_000,
          fileParallelism: false,
        },
      },
      {
        test: {
          name: "models",
          include: ["test/models/**/*.test.ts"],
          testTimeout: 600_000,
          hookTimeout: 600_000,
          // Files share a model's folder, where two imports at once remove each other's work.
          fileParallelism: false,
        },
      },
    ],
  },
});
