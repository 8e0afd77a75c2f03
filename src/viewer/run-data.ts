// What the page is given of a run, whether it is written into a file or served.

import { graphOf } from "../graph/graph.js";
import { type Layout, layOut, MAX_BOXES } from "../graph/layout.js";
import type { RunSummary } from "../journal/listing.js";
import { Encoder } from "../journal/pieces.js";
import type { RunEvent } from "../protocol/events.js";
import type { RunHeader } from "../protocol/run-record.js";
import type { LiveText } from "./live-text.js";

/** A run from some point on. */
export interface RunSlice {
  header: RunHeader;
  events: RunEvent[];
  /** What to ask with for the events after these. */
  cursor: number;
  status: RunSummary["status"];
  liveText?: LiveText;
  /** For a shell, to go on with the run if it has stopped short. */
  resumeCommand?: string;
}

export interface Opening extends Pick<RunHeader, "runId" | "startedAt" | "definition" | "input"> {
  /** Absent if the workflow is too large to draw. */
  layout?: Layout;
  resumeCommand?: string;
}

export interface RunData extends Omit<RunSlice, "header" | "resumeCommand"> {
  /** Only with the first slice. */
  opening?: Opening;
}

/** `RunData` in the journal's encoding, so that a large value is there once however often it is used. */
export interface PackedRun {
  text: string;
  pieces: Record<string, string>;
}

function openingOf({ runId, startedAt, definition, input }: RunHeader): Opening {
  const graph = graphOf(definition);
  const layout = graph.boxes.length <= MAX_BOXES ? layOut(graph) : undefined;
  return { runId, startedAt, definition, input, layout };
}

export function packRun({ header, resumeCommand, ...rest }: RunSlice, isFirst: boolean): PackedRun {
  const data: RunData = {
    ...rest,
    opening: isFirst ? { ...openingOf(header), resumeCommand } : undefined,
  };
  const pieces: PackedRun["pieces"] = {};
  const encoder = new Encoder((hash, body) => {
    pieces[hash] = body;
  });
  return { text: encoder.encode(data), pieces };
}
