// Calls between two processes, in both directions. They carry JSON that may hold `File` objects.
import { randomUUID } from "node:crypto";
import { messageOf } from "../../base/errors.js";
import { NotJson, toJsonWithBlobs } from "../../base/json.js";
import { CallError } from "../../protocol/call-error.js";

interface Packed {
  json: string;
  /** By the random text that stands for each in the JSON. */
  files: Map<string, { bytes: ArrayBuffer; name: string; type: string }>;
}

/** A request has a `method`, and its reply the same `id` and none. */
export interface Envelope {
  id: number;
  method?: string;
  isError?: boolean;
  body: Packed;
}

async function pack(value: unknown): Promise<Packed> {
  const blobs = new Map<string, Blob>();
  const json = toJsonWithBlobs({ value }, (blob) => {
    const key = randomUUID();
    blobs.set(key, blob);
    return key;
  });
  const files: Packed["files"] = new Map();
  for (const [key, blob] of blobs) {
    const { name = "", type } = blob as File;
    files.set(key, { bytes: await blob.arrayBuffer(), name, type });
  }
  return { json: JSON.stringify(json), files };
}

function unpack<Value>({ json, files }: Packed): Value {
  return JSON.parse(json, (_, part) => {
    const file = files.get(part);
    return file ? new File([file.bytes], file.name, { type: file.type }) : part;
  }).value;
}

type Fault = Pick<CallError, "message"> & Partial<Pick<CallError, "code" | "options">>;

/** By name, as a host module may import another copy of the class than this file does. */
function toFault(thrown: unknown): Fault {
  const message = messageOf(thrown);
  if (!(thrown instanceof Error) || thrown.name !== "CallError") return { message };
  const { code, options } = thrown as CallError;
  return { message, code, options };
}

/** The work is done by now, so a value that cannot be sent is no reason to do it again. */
function packResult(value: unknown): Promise<Packed> {
  return pack(value).catch((error) => {
    const problem = error instanceof NotJson ? "is not JSON" : "cannot be read";
    const message = `The reply ${problem}: ${messageOf(error)}.`;
    throw new CallError("invalid_reply", message, { retryable: false });
  });
}

type Methods<Self> = { [Name in keyof Self]: (argument: never) => unknown };

export class Channel<Own extends Methods<Own>, Other extends Methods<Other>> {
  readonly #pending = new Map<number, (reply: Envelope | Error) => void>();
  #sent = 0;
  #failure: Error | undefined;

  constructor(
    private readonly send: (envelope: Envelope) => void,
    private readonly methods: Own,
  ) {}

  async call<Name extends keyof Other & string>(
    method: Name,
    argument: Parameters<Other[Name]>[0],
  ): Promise<Awaited<ReturnType<Other[Name]>>> {
    const body = await pack(argument);
    if (this.#failure) throw this.#failure;
    const id = ++this.#sent;
    const reply = await new Promise<Envelope | Error>((resolve) => {
      this.#pending.set(id, resolve);
      this.send({ id, method, body });
    });
    this.#pending.delete(id);
    if (reply instanceof Error) throw reply;
    if (!reply.isError) return unpack<never>(reply.body);
    const { code, message, options } = unpack<Fault>(reply.body);
    throw code === undefined ? new Error(message) : new CallError(code, message, options);
  }

  async receive(envelope: Envelope): Promise<void> {
    const { id, method, body } = envelope;
    if (method === undefined) return this.#pending.get(id)?.(envelope);
    try {
      const result = await this.methods[method as keyof Own](unpack(body) as never);
      this.send({ id, body: await packResult(result) });
    } catch (thrown) {
      const fault = toFault(thrown);
      // An error's options may not be JSON either.
      const packed = await pack(fault).catch(() => pack({ ...fault, options: undefined }));
      this.send({ id, isError: true, body: packed });
    }
  }

  /** Fails the calls that are under way, and all later ones. */
  fail(error: Error): void {
    this.#failure ??= error;
    for (const settle of this.#pending.values()) settle(error);
  }
}
