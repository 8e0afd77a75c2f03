// Writes the TypeScript types of our file formats, and the linter's rules on imports. With --check,
// fails if they are stale instead.
import { readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";
import { layerRules } from "./layers.mjs";
import { GENERATED, readSchemas } from "./schemas.mjs";

// The generator does not know `if`, and mangles what it finds below one. `tsType` says the same.
function withoutConditionals(schema) {
  const isConditional = (key) => ["if", "then", "else"].includes(key);
  return JSON.parse(JSON.stringify(schema), (key, value) =>
    isConditional(key) ? undefined : value,
  );
}

function write(file, text) {
  if (!process.argv.includes("--check")) {
    writeFileSync(file, text);
  } else if (readFileSync(file, "utf8") !== text) {
    console.error(`${file} is stale: run \`npm run generate\`.`);
    process.exitCode = 1;
  }
}

for (const [name, schema] of readSchemas()) {
  const types = await compile(withoutConditionals(schema), name, {
    bannerComment: `// Generated from schemas/${name}.schema.json by \`npm run generate\`. Do not edit.`,
    unreachableDefinitions: true,
    ignoreMinAndMaxItems: true,
  });
  write(`${GENERATED}/${name}.ts`, types);
}
write("biome.layers.json", layerRules());
