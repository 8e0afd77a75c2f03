import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import type { JsonObject } from "../base/json.js";
import type { RunEvent } from "../protocol/events.js";

/** One call of a tool by the client. */
export interface Request {
  signal: AbortSignal;
  watch(event: RunEvent): void;
}

/** A tool that the server offers. A `DocketError` from `call` goes back to the client as an error. */
export interface Offer {
  tool: Tool;
  /** Set when `call` validates its arguments itself. */
  checksArguments?: true;
  call(args: JsonObject, request: Request): Promise<{ result: object; isError?: boolean }>;
}
