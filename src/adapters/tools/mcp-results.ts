// An MCP result in its two forms: the value that a workflow gets, and the text and files that a model is shown.

import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { type Json, sameJson } from "../../base/json.js";
import { IMAGE_TYPES } from "../../base/media-types.js";
import { parseExactJson } from "../../base/numbers.js";
import { plural } from "../../base/wording.js";

type Block = CallToolResult["content"][number];

/** Whether the text is only the structured content again, as most servers send it. */
function repeatsStructure({ content, structuredContent }: CallToolResult): boolean {
  try {
    return sameJson(parseExactJson(contentText(content)), structuredContent as Json);
  } catch {
    return false;
  }
}

export function resultValue({ content, structuredContent }: CallToolResult): Json {
  if (structuredContent) return structuredContent as Json;
  return content.every(({ type }) => type === "text") ? contentText(content) : (content as Json);
}

/** Stands for a sound or other bytes that models do not take. Base64 would only fill a model's context. */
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

/** A block that is an image of a kind that models take. */
function imageOf(block: Block, index: number): File | undefined {
  const holder = block.type === "resource" ? block.resource : block;
  const {
    blob,
    data = blob,
    mimeType = "",
  } = holder as { blob?: string; data?: string; mimeType?: string };
  if (!data || !IMAGE_TYPES.includes(mimeType)) return undefined;
  const name = `image-${index + 1}.${mimeType.slice("image/".length)}`;
  return new File([Buffer.from(data, "base64")], name, { type: mimeType });
}

/** What a model is shown in place of the value. Undefined where the value says the same. */
export function modelView(result: CallToolResult): { text: string; images: File[] } | undefined {
  const found = result.content.map(imageOf);
  const images = found.filter((image) => image !== undefined);
  const text = contentText(result.content.filter((_, index) => !found[index]));
  if (images.length > 0) return { text, images };
  const isSame = result.structuredContent
    ? text === "" || repeatsStructure(result)
    : text === resultValue(result);
  return isSame ? undefined : { text, images };
}
