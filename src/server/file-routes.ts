// Uploading and downloading files.
import { DocketError } from "../base/errors.js";
import type { FileReference } from "../base/file-reference.js";
import { mediaTypeOf } from "../base/media-types.js";
import { quote } from "../base/wording.js";
import { needs } from "./access.js";
import type { App, Exchange, Service } from "./context.js";
import { badRequest } from "./errors.js";
import { checkQuery, limitBody, limitOpen } from "./requests.js";

/** What clients send when they have not been told a type. */
const NO_TYPE = /^application\/(octet-stream|x-www-form-urlencoded)\b/i;

/** The body itself, or a form's only file. */
async function uploadedFile({ req }: Exchange): Promise<File> {
  const type = req.header("content-type") ?? "";
  if (!/^multipart\/form-data\b/i.test(type))
    return new File([await req.arrayBuffer()], "", { type });
  const form = await req.formData().catch(() => {
    throw badRequest("The body is not the form that its Content-Type says.");
  });
  const [file, ...others] = [...form.values()].filter((part) => typeof part !== "string");
  if (!file || others.length > 0) throw badRequest("A form must hold exactly one file.");
  return file;
}

/** Only the characters that mean nothing in a header stay as they are. */
function attachment(name: string): string {
  const encoded = encodeURIComponent(name).replace(
    /['()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );
  return `attachment; filename*=UTF-8''${encoded}`;
}

export function addFileRoutes(app: App, { uploads, limits }: Service): void {
  const holdUpload = limitOpen(limits.uploads, "uploads at once");
  app.post(
    "/v1/files",
    needs("start", "answer", "operate"),
    (exchange, next) => {
      checkQuery(exchange, ["name"]);
      holdUpload(exchange);
      return next();
    },
    limitBody(limits.uploadBytes),
    async (exchange) => {
      const file = await uploadedFile(exchange);
      const name = exchange.req.query("name") || file.name || "file";
      if (file.size === 0) throw new DocketError("empty_file", `The file ${quote(name)} is empty.`);
      const bytes = new Uint8Array(await file.arrayBuffer());
      const reference: FileReference = {
        $file: await uploads.put(exchange.var.caller, bytes),
        name,
        mediaType: mediaTypeOf(bytes, name, NO_TYPE.test(file.type) ? "" : file.type),
        size: file.size,
      };
      return exchange.json(reference, 201);
    },
  );

  app.get("/v1/files/:hash", async (exchange) => {
    checkQuery(exchange, ["name"]);
    const hash = exchange.req.param("hash");
    const bytes = await uploads.read(exchange.var.caller, hash);
    if (!bytes) throw new DocketError("not_found", "There is no such file that you may read.");
    const name = exchange.req.query("name") || hash;
    return exchange.body(bytes as Uint8Array<ArrayBuffer>, 200, {
      "content-type": mediaTypeOf(bytes, name),
      // An uploaded page must never run as the viewer.
      "content-disposition": attachment(name),
      "content-security-policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
    });
  });
}
