// Which stored runs show what a judge really meets and answers.
import type { RunHeader } from "../protocol/run-record.js";

/** On each run of a whole workflow's evaluation. */
export const EVALUATION_TAG = "eval";

/** An evaluation's states were chosen by somebody, and a scenario's replies are scripted. */
export const isTraffic = ({ settings, tags }: RunHeader): boolean =>
  settings?.evaluation === undefined && !settings?.scenario && !tags?.includes(EVALUATION_TAG);
