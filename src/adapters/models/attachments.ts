// The files in a request, as the parts of a message. The AI SDK gives each provider its own form.
import { isUtf8 } from "node:buffer";
import { type FileReference, filesIn } from "../../base/file-reference.js";
import { IMAGE_TYPES, isTextType, PDF } from "../../base/media-types.js";
import { listOf, quote } from "../../base/wording.js";
import { CallError } from "../../protocol/call-error.js";
import type { AgentRequest } from "../../protocol/host.js";

/** What is known of a model's ways with files before its server is asked. */
export interface Reader {
  name: string;
  /** The media types that it takes, besides text. */
  mediaTypes: readonly string[];
}

export type Attachment = { file: FileReference } & ({ text: string } | { bytes: Uint8Array });

/** By `keyOf`. */
export type Attachments = Map<string, Attachment>;

export function readerOf(model: { name: string; type?: string; isOllama?: boolean }): Reader {
  const { name, type, isOllama } = model;
  if (type === "system-one") return { name, mediaTypes: [] };
  return { name, mediaTypes: isOllama ? IMAGE_TYPES : [...IMAGE_TYPES, PDF] };
}

export const keyOf = ({ $file, name }: FileReference): string => `${$file} ${name}`;

function cannotTake({ name }: Reader, file: FileReference, cause: string): CallError {
  const message = `${name} cannot take the file ${quote(file.name)} (${file.mediaType}). ${cause}`;
  return new CallError("unsupported_file", message, { retryable: false });
}

function checkTakes(reader: Reader, file: FileReference): void {
  if (isTextType(file.mediaType) || reader.mediaTypes.includes(file.mediaType)) return;
  const taken = listOf(["text files", ...reader.mediaTypes], "and");
  throw cannotTake(reader, file, `It takes only ${taken}.`);
}

async function readOne(
  reader: Reader,
  file: FileReference,
  readFile: AgentRequest["readFile"],
): Promise<Attachment> {
  if (!readFile) throw cannotTake(reader, file, 'The request has no "readFile".');
  const bytes = new Uint8Array(await (await readFile(file)).arrayBuffer());
  if (!isTextType(file.mediaType)) {
    if (bytes.length === 0) throw cannotTake(reader, file, "It is empty.");
    return { file, bytes };
  }
  if (!isUtf8(bytes) || bytes.includes(0))
    throw cannotTake(reader, file, "It is not UTF-8 text. Save it as UTF-8.");
  return { file, text: new TextDecoder().decode(bytes) };
}

/** Reads every file in what the model is shown, or throws if it cannot take one. */
export async function readAttachments(
  reader: Reader,
  shown: unknown,
  { readFile }: Pick<AgentRequest, "readFile">,
): Promise<Attachments> {
  const files = new Map(filesIn(shown).map((file) => [keyOf(file), file]));
  for (const file of files.values()) checkTakes(reader, file);
  const attachments: Attachments = new Map();
  for (const [key, file] of files) attachments.set(key, await readOne(reader, file, readFile));
  return attachments;
}

/** Takes out those of a value, so that a file is sent only where it first occurs. */
export function takeAttachments(attachments: Attachments, value: unknown): Attachment[] {
  if (attachments.size === 0) return [];
  return filesIn(value).flatMap((file) => {
    const attachment = attachments.get(keyOf(file));
    attachments.delete(keyOf(file));
    return attachment ? [attachment] : [];
  });
}

/** Says which reference the next part stands for. A text file's content follows it at once. */
export function captionOf(attachment: Attachment): string {
  const { name, $file } = attachment.file;
  const caption = `The file ${JSON.stringify(name)} (${$file.slice(0, 8)}):`;
  return "text" in attachment ? `${caption}\n${attachment.text}` : caption;
}

const REFUSES_FILES =
  /image|vision|multi-?modal|modalit|mmproj|pdf|document|\bfiles?\b|content.{0,20}type|media.?type|too large|\b413\b/i;

/** A server that refuses a file does not say which, and llama-server calls it a fault of its own. */
export function blameFiles(error: unknown, reader: Reader, sent: Attachments): unknown {
  const files = [...sent.values()]
    .filter((one) => "bytes" in one)
    .map(({ file }) => quote(file.name));
  if (files.length === 0 || !(error instanceof CallError) || error.options.usage) return error;
  const { code, message, options } = error;
  const isRefusal =
    code === "provider_error" || (code === "provider_unavailable" && /support/i.test(message));
  if (!isRefusal) return error;
  const names = `the file${files.length > 1 ? "s" : ""} ${listOf(files, "and")}`;
  if (!REFUSES_FILES.test(message.replaceAll(reader.name, "")))
    return new CallError(code, `${message} The request had ${names}.`, options);
  const refusal = `${reader.name} cannot take ${names}. ${message}`;
  return new CallError("unsupported_file", refusal, { retryable: false });
}
