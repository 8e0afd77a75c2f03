// The smallest files of each kind, and the workflow that most tests of files use.
import { createHash } from "node:crypto";

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
export const PDF = Buffer.from("%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\n%%EOF\n");
export const FILE = { $ref: "#/schemas/File" };

export const png = () => new File([PNG], "scan.png");

export const referenceTo = (bytes, name, mediaType) => ({
  $file: createHash("sha256").update(bytes).digest("hex"),
  name,
  mediaType,
  size: Buffer.byteLength(bytes),
});

export const SCAN = referenceTo(PNG, "scan.png", "image/png");
export const TAKES_SCAN = {
  input: { type: "object", required: ["scan"], properties: { scan: FILE } },
};
export const READ = { node: "agent", label: "read", instructions: "Read it.", state: ["scan"] };

/** An agent that answers with the bytes of `scan`, in base64. */
export async function agent({ state, readFile }) {
  const file = await readFile(state.scan);
  return { value: Buffer.from(await file.arrayBuffer()).toString("base64") };
}
