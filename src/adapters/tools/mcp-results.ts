// An MCP result in its two forms: the value that a workflow gets, and the text that a model is shown.
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { type Json, sameJson } from "../../base/json.js";
import { parseExactJson, withLongNumbersQuoted } from "../../base/numbers.js";
import { plural } from "../../base/wording.js";

type Block = CallToolResult["content"][number];

/** Whether the text is only the structured content again, as most servers send it. */
function repeatsStructure({ content, structuredContent }: CallToolResult): boolean {
  try {
    return sameJson(JSON.parse(contentText(content)), structuredContent as Json);
  } catch {
    return false;
  }
}

export function resultValue(result: CallToolResult): Json {
  const { content, structuredContent } = result;
  if (structuredContent) {
    // The SDK has rounded any long id by now, but the text still has its digits.
    const text = contentText(content);
    const isRounded = repeatsStructure(result) && withLongNumbersQuoted(text) !== text;
    return isRounded ? parseExactJson(text) : (structuredContent as Json);
  }
  return content.every(({ type }) => type === "text") ? contentText(content) : (content as Json);
}

/** Stands for an image, a sound or any other bytes. Base64 would only fill a model's context. */
function binaryNote(base64: string, mediaType = "unknown type", uri?: string): string {
  const facts = [uri, mediaType, plural(Buffer.byteLength(base64, "base64"), "byte")];
  return `[A file that cannot be shown here: ${facts.filter(Boolean).join(", ")}]`;
}

function blockText(block: Block): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "image":
    case "audio":
      return binaryNote(block.data, block.mimeType);
    case "resource_link":
      return `[${block.name}: ${block.uri}]${block.description ? ` ${block.description}` : ""}`;
    case "resource": {
      const { resource } = block;
      if ("text" in resource) return `[${resource.uri}]\n${resource.text}`;
      return binaryNote(resource.blob, resource.mimeType, resource.uri);
    }
  }
}

export function contentText(content: Block[]): string {
  return content.map(blockText).join("\n");
}

/** What a model is shown in place of the value. Undefined where the value says the same. */
export function modelText(result: CallToolResult): string | undefined {
  const text = contentText(result.content);
  if (!result.structuredContent) return text === resultValue(result) ? undefined : text;
  return text === "" || repeatsStructure(result) ? undefined : text;
}
