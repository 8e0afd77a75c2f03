// Where attachments go in a chat model's messages.
import { PDF } from "../../base/media-types.js";
import { type Attachment, captionOf } from "./attachments.js";
import type { ChatModel, Message } from "./chat.js";
import { dialectOf } from "./dialect.js";

type UserPart = Extract<Message, { role: "user" }>["content"][number];
type ToolPart = Extract<Message, { role: "tool" }>["content"][number];
export type ResultOutput = Extract<ToolPart, { type: "tool-result" }>["output"];
type ResultPart = Extract<ResultOutput, { type: "content" }>["value"][number];

/** Elsewhere a tool's result is only text, and its files follow in a user's message. */
export function takesFilesInResults(model: ChatModel): boolean {
  const { family, isResponsesApi } = dialectOf(model);
  return family === "anthropic" || isResponsesApi;
}

/** The caption has the real name. Bedrock wants plain names, and no two alike in a request. */
function wireName({ file }: Attachment): string | undefined {
  const stem = file.name.replace(/\.\w*$/, "").replace(/[^A-Za-z0-9]+/g, "-");
  return file.mediaType === PDF ? `${stem.slice(0, 100)}-${file.$file.slice(0, 8)}.pdf` : undefined;
}

export function userParts(attachments: Attachment[]): UserPart[] {
  return attachments.flatMap((attachment): UserPart[] => {
    const caption = { type: "text", text: captionOf(attachment) } as const;
    if ("text" in attachment) return [caption];
    const { bytes, file } = attachment;
    return [
      caption,
      { type: "file", data: bytes, mediaType: file.mediaType, filename: wireName(attachment) },
    ];
  });
}

export function resultParts(attachments: Attachment[]): ResultPart[] {
  return attachments.flatMap((attachment): ResultPart[] => {
    const caption = { type: "text", text: captionOf(attachment) } as const;
    if ("text" in attachment) return [caption];
    const { mediaType } = attachment.file;
    const content = { data: Buffer.from(attachment.bytes).toString("base64"), mediaType };
    return mediaType === PDF
      ? [caption, { type: "file-data", ...content, filename: wireName(attachment) }]
      : [caption, { type: "image-data", ...content }];
  });
}
