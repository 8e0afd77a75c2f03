// The media type of a file, which decides how a model is shown it.
import { isUtf8 } from "node:buffer";
import { extname } from "node:path";
import { getOwn } from "./json.js";

export const PDF = "application/pdf";
/** Those that models' providers take. */
export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

const OFFICE = "application/vnd.openxmlformats-officedocument";
const BY_EXTENSION: Record<string, string> = {
  bin: "application/octet-stream",
  bmp: "image/bmp",
  csv: "text/csv",
  docx: `${OFFICE}.wordprocessingml.document`,
  gif: "image/gif",
  gz: "application/gzip",
  heic: "image/heic",
  htm: "text/html",
  html: "text/html",
  jpeg: "image/jpeg",
  jpg: "image/jpeg",
  json: "application/json",
  md: "text/markdown",
  mp3: "audio/mpeg",
  mp4: "video/mp4",
  pdf: PDF,
  png: "image/png",
  pptx: `${OFFICE}.presentationml.presentation`,
  svg: "image/svg+xml",
  tif: "image/tiff",
  tiff: "image/tiff",
  tsv: "text/tab-separated-values",
  txt: "text/plain",
  wav: "audio/wav",
  webp: "image/webp",
  xlsx: `${OFFICE}.spreadsheetml.sheet`,
  xml: "application/xml",
  yaml: "application/yaml",
  yml: "application/yaml",
  zip: "application/zip",
};

/** How each format starts, in hexadecimal. */
const SIGNATURES: [RegExp, string][] = [
  [/^89504e47/, "image/png"],
  [/^ffd8ff/, "image/jpeg"],
  [/^474946383[79]61/, "image/gif"],
  [/^52494646.{8}57454250/, "image/webp"],
  [/^255044462d/, PDF],
];

export function isTextType(mediaType: string): boolean {
  return /^text\/|[/+](json|x-ndjson|xml|yaml|toml|javascript|sql)$/.test(mediaType);
}

/** The content comes first: providers refuse a JPEG that is sent as the PNG which its name says. */
export function mediaTypeOf(bytes: Uint8Array, name: string, declared = ""): string {
  const start = Buffer.from(bytes.subarray(0, 12)).toString("hex");
  return (
    SIGNATURES.find(([signature]) => signature.test(start))?.[1] ||
    declared.split(";")[0]?.trim().toLowerCase() ||
    getOwn(BY_EXTENSION, extname(name).slice(1).toLowerCase()) ||
    (isUtf8(bytes) && !bytes.includes(0) ? "text/plain" : "application/octet-stream")
  );
}
