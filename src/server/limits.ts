// What one server takes on. `serve.limits` in the config changes these.

export interface Limits {
  bodyBytes: number;
  uploadBytes: number;
  /** Uploads that are being received, each of which is held in memory. */
  uploads: number;
  /** Event streams, and requests that wait. */
  streams: number;
  liveRuns: number;
}

const MB = 1024 * 1024;

export const DEFAULT_LIMITS: Limits = {
  bodyBytes: 2 * MB,
  uploadBytes: 50 * MB,
  uploads: 8,
  streams: 1000,
  liveRuns: 2000,
};
