// Encrypts every payload under DOCKET_ENCRYPTION_KEY, so that Temporal's server holds no content.
import type { Client } from "@temporalio/client";
import { type DataConverter, fromPayloadsAtIndex, type Payload } from "@temporalio/common";
import { DocketError } from "../base/errors.js";
import { type Cipher, createCipher } from "../journal/cipher.js";

const ENCODING = "binary/docket-encrypted";

function toBytes({ metadata, data }: Payload): Uint8Array {
  const entries = Object.entries(metadata ?? {});
  const head = entries.map(([name, value]) => [name, Buffer.from(value).toString("base64")]);
  return Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), data ?? new Uint8Array()]);
}

function fromBytes(bytes: Uint8Array): Payload {
  const end = bytes.indexOf("\n".charCodeAt(0));
  const head: [string, string][] = JSON.parse(Buffer.from(bytes.subarray(0, end)).toString());
  const metadata = head.map(([name, value]) => [name, Buffer.from(value, "base64")]);
  return { metadata: Object.fromEntries(metadata), data: bytes.subarray(end + 1) };
}

function decrypt(payload: Payload, cipher: Cipher | undefined): Payload {
  // Runs from before the key was set stay readable.
  if (Buffer.from(payload.metadata?.encoding ?? []).toString() !== ENCODING) return payload;
  if (!cipher) {
    const message = "A run on Temporal is encrypted. Give its key in DOCKET_ENCRYPTION_KEY.";
    throw new DocketError("store_key_missing", message);
  }
  const bytes = cipher.decrypt(payload.data ?? new Uint8Array());
  if (bytes) return fromBytes(bytes);
  throw new DocketError(
    "store_key_wrong",
    "A run on Temporal is encrypted with another key than the one given. Check DOCKET_ENCRYPTION_KEY.",
  );
}

/** With no key it changes nothing, but still explains a payload that it cannot read. */
export function dataConverter(key: Uint8Array | undefined): DataConverter {
  const cipher = key && createCipher(key, "docket temporal payloads");
  const encrypt = (payload: Payload): Payload =>
    cipher
      ? { metadata: { encoding: Buffer.from(ENCODING) }, data: cipher.encrypt(toBytes(payload)) }
      : payload;
  return {
    payloadCodecs: [
      {
        encode: async (payloads) => payloads.map(encrypt),
        decode: async (payloads) => payloads.map((payload) => decrypt(payload, cipher)),
      },
    ],
  };
}

/** The first value of payloads that the SDK hands over as they are stored. */
export async function decodeFirst<T>(client: Client, stored?: Payload[] | null): Promise<T> {
  const { payloadCodecs, payloadConverter } = client.options.loadedDataConverter;
  let payloads = stored ?? [];
  for (const codec of payloadCodecs.toReversed()) payloads = await codec.decode(payloads);
  return fromPayloadsAtIndex(payloadConverter, 0, payloads);
}
