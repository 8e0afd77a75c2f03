// Compiling a large schema takes about 300 ms and loading its compiled form about 10, so our own
// schemas are compiled at build time. The output is CommonJS because ajv writes `require` calls.
import { writeFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import standaloneCode from "ajv/dist/standalone/index.js";
import { GENERATED, readSchemas } from "./schemas.mjs";

const META_SCHEMA = "https://json-schema.org/draft/2020-12/schema";
const DECLARATION = 'export const validate: import("ajv").ValidateFunction;\n';

// Users' schemas need ajv itself, which is slow to load. Only CommonJS can put that off until the
// first schema, without an `await`, in a way that Temporal's bundler follows.
const LAZY_AJV = `exports.createAjv = (options) => {
  const Ajv = require("ajv/dist/2020.js");
  return require("ajv-formats")(new Ajv(options));
};
`;
const LAZY_AJV_DECLARATION =
  'export function createAjv(options: import("ajv").Options): import("ajv").Ajv;\n';

function writeModule(name, code, declaration) {
  writeFileSync(`${GENERATED}/${name}.d.cts`, declaration);
  writeFileSync(`${GENERATED}/${name}.cjs`, code);
  return `${GENERATED}/${name}.cjs`;
}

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
  const code = standaloneCode(ajv, { validate: register(ajv) });
  return writeModule(`${name}-validator`, code, DECLARATION);
}

/** Writes the validators of our schemas and of JSON Schema, and ajv's loader. Returns the files. */
export function writeValidators() {
  const ours = readSchemas().map(([name, schema]) =>
    writeValidator(name, (ajv) => {
      ajv.addSchema(schema, name);
      return name;
    }),
  );
  const meta = writeValidator("meta", () => META_SCHEMA);
  return [...ours, meta, writeModule("lazy-ajv", LAZY_AJV, LAZY_AJV_DECLARATION)];
}
