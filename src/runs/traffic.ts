// Which stored runs show what a judge really meets and answers.
import type { RunHeader } from "../protocol/run-record.js";

/** On each run of a whole workflow's evaluation. */
export const EVALUATION_TAG = "eval";

export const isEvaluation = ({ settings, tags = [] }: RunHeader): boolean =>
  settings?.evaluation !== undefined || tags.includes(EVALUATION_TAG);

/** An evaluation's states were chosen by somebody, and a scenario's replies are scripted. */
export const isTraffic = (header: RunHeader): boolean =>
  !isEvaluation(header) && !header.settings?.scenario;
