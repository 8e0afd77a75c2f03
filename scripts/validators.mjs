// Compiling a large schema takes about 300 ms and loading its compiled form about 10, so our own
// schemas are compiled at build time. The output is CommonJS because ajv writes `require` calls.
import { writeFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import standaloneCode from "ajv/dist/standalone/index.js";
import { GENERATED, readSchemas } from "./schemas.mjs";

const META_SCHEMA = "https://json-schema.org/draft/2020-12/schema";
const DECLARATION = 'export const validate: import("ajv").ValidateFunction;\n';

function writeValidator(name, register) {
  const ajv = new Ajv2020({
    allErrors: true,
    verbose: true,
    discriminator: true,
    ownProperties: true,
    validateFormats: false,
    strict: false,
    code: { source: true },
  });
  const file = `${GENERATED}/${name}-validator.cjs`;
  writeFileSync(file, standaloneCode(ajv, { validate: register(ajv) }));
  writeFileSync(file.replace(".cjs", ".d.cts"), DECLARATION);
  return file;
}

/** Writes a validator for each of our schemas, and one for JSON Schema itself. Returns the files. */
export function writeValidators() {
  const ours = readSchemas().map(([name, schema]) =>
    writeValidator(name, (ajv) => {
      ajv.addSchema(schema, name);
      return name;
    }),
  );
  return [...ours, writeValidator("meta", () => META_SCHEMA)];
}
