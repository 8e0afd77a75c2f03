// The SDK reads messages with `JSON.parse`, which rounds a long id. So a tool's structured result has
// such numbers put in quotes before the SDK gets it.
import type { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ReadBuffer } from "@modelcontextprotocol/sdk/shared/stdio.js";
import { LIMITS } from "../../base/limits.js";
import { lineRewriter } from "../../base/lines.js";
import { withLongNumbersQuoted } from "../../base/numbers.js";

/** Other messages stay as they are, as a schema's bound of 2^63 must remain a number. */
const exact = (message: string): string =>
  message.includes('"structuredContent"') ? withLongNumbersQuoted(message) : message;

const exactLines = () => lineRewriter(exact, LIMITS.textLength);

class ExactReadBuffer extends ReadBuffer {
  readonly #lines = exactLines();

  override append(chunk: Buffer): void {
    super.append(this.#lines(chunk));
  }
}

/** The transport has no public way to change how it reads. */
export function withExactNumbers(transport: StdioClientTransport): StdioClientTransport {
  const buffer = new ExactReadBuffer({ maxBufferSize: LIMITS.textLength });
  Reflect.set(transport, "_readBuffer", buffer);
  return transport;
}

export async function exactResponse(response: Response): Promise<Response> {
  if (!response.body || response.status !== 200) return response;
  if (!response.headers.get("content-type")?.includes("text/event-stream")) {
    return new Response(exact(await response.text()), response);
  }
  const lines = exactLines();
  const rewriting = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, output) => output.enqueue(lines(chunk)),
  });
  return new Response(response.body.pipeThrough(rewriting), response);
}
