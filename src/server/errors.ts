// An error as a response: `{ error: { code, message } }`, with the status that its code stands for.
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { DocketError, hasCode } from "../base/errors.js";
import type { Refusal } from "../viewer/replies.js";
import type { Exchange } from "./context.js";

const CODES: [ContentfulStatusCode, string[]][] = [
  [400, ["invalid_request"]],
  [401, ["unauthorized"]],
  [403, ["forbidden"]],
  [404, ["not_found", "unknown_run", "unknown_workflow"]],
  [409, ["already_answered", "deadline_passed", "question_closed"]],
  [409, ["run_conflict", "run_exists", "run_claimed", "run_finished", "run_terminated"]],
  [413, ["too_large", "file_too_large"]],
  [422, ["invalid_input", "invalid_answer", "invalid_run_id", "invalid_tag", "invalid_argument"]],
  [422, ["unknown_file", "empty_file", "missing_files_folder", "invalid_correction"]],
  [429, ["too_many_runs", "too_many_requests"]],
  [503, ["service_closed", "store_busy", "store_closed", "temporal_error", "no_worker"]],
];
const STATUSES = new Map(CODES.flatMap(([status, codes]) => codes.map((code) => [code, status])));

/** An error with more for a program to read. */
export class DetailedError extends DocketError {
  constructor(
    { code, message }: DocketError,
    readonly details: Omit<Refusal, "code" | "message">,
  ) {
    super(code, message);
  }
}

export const badRequest = (message: string): DocketError =>
  new DocketError("invalid_request", message);

export const unknownRun = (): DocketError =>
  new DocketError("unknown_run", "There is no such run. It may have been deleted.");

/** For `catch`: gives undefined for an error with this code, and throws any other. */
export function unless(code: string): (error: unknown) => undefined {
  return (error) => {
    if (hasCode(error, code)) return undefined;
    throw error;
  };
}

export function respondToError(
  thrown: unknown,
  exchange: Exchange,
  onError?: (error: unknown) => void,
): Response {
  const known = thrown instanceof DocketError ? thrown : undefined;
  const status = STATUSES.get(known?.code ?? "") ?? 500;
  // A caller that hangs up in the middle of its request is no failure of the server's.
  if (status === 500 && !exchange.env.outgoing.destroyed) onError?.(thrown);
  // The store's own message names its folder and the ids of similar runs.
  const error = known?.code === "unknown_run" ? unknownRun() : known;
  const { code = "internal_error", message = "The server failed. Its log says why." } = error ?? {};
  if (status === 401) exchange.header("www-authenticate", "Bearer");
  if (status === 429 || status === 503) exchange.header("retry-after", "1");
  const details = error instanceof DetailedError ? error.details : {};
  return exchange.json({ error: { code, message, ...details } }, status);
}
