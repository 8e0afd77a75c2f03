import { readdirSync, readFileSync } from "node:fs";

export const GENERATED = "src/generated";

/** Every schema in schemas/, as [name, schema]. */
export function readSchemas() {
  return readdirSync("schemas").map((file) => [
    file.replace(".schema.json", ""),
    JSON.parse(readFileSync(`schemas/${file}`, "utf8")),
  ]);
}
