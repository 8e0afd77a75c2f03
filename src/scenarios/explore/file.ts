// The scenario file that exploring writes. It carries a checksum of itself, so that it is known to
// be a person's from their first edit on.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { DocketError } from "../../base/errors.js";
import { readText, writeText } from "../../base/files.js";
import { toJson } from "../../base/json.js";
import { LIMITS } from "../../base/limits.js";
import { pathTo } from "../../base/paths.js";
import type { ScenarioFile } from "../../generated/scenarios.js";
import { documentText } from "../yaml-writer.js";

const DESCRIPTION =
  "Written by docket explore, which replaces it only while it is unchanged. Checksum";
const CHECKSUM = /(?<=unchanged\. Checksum )[0-9a-f]{12}/;
const BLANK = "0".repeat(12);

function checksumOf(text: string): string {
  const plain = text.replace(CHECKSUM, BLANK).replaceAll("\r\n", "\n");
  return createHash("sha256").update(plain).digest("hex").slice(0, BLANK.length);
}

export function isExplorersOwn(file: string): boolean {
  const text = readText(file, LIMITS.scenarioBytes);
  return CHECKSUM.exec(text)?.[0] === checksumOf(text);
}

export function checkReplaceable(file: string): void {
  if (!existsSync(file) || isExplorersOwn(file)) return;
  throw new DocketError(
    "file_exists",
    `${file} was written or changed by a person, so it is not replaced. Name another file, or delete this one.`,
  );
}

export function writeScenarios(
  file: string,
  workflowFile: string,
  content: Pick<ScenarioFile, "tools" | "scenarios">,
): void {
  checkReplaceable(file);
  const head = { description: `${DESCRIPTION} ${BLANK}.`, workflow: pathTo(file, workflowFile) };
  const text = documentText(toJson({ ...head, ...content }), file);
  writeText(file, text.replace(CHECKSUM, checksumOf(text)));
}
