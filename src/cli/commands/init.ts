import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { DocketError, messageOf } from "../../base/errors.js";
import { shellWord } from "../next-steps.js";
import { print } from "../output.js";

const PACKAGE = fileURLToPath(new URL("../../..", import.meta.url));
const TEMPLATES = join(PACKAGE, "templates/init");

const NEXT_STEPS = `  docket test
  docket explore support.yaml
  docket run support.yaml --scenario "A refund"
  docket run support.yaml --set text="Where is my order?" --model anthropic/<id>
  docket eval support.yaml --node triage --cases triage.cases.csv --model anthropic/<id>`;

/** Gives false if the file is already there. */
function create(file: string, text: string): boolean {
  try {
    writeFileSync(file, text, { flag: "wx" });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}

function init(directory: string): void {
  const schemas = relative(directory, join(PACKAGE, "schemas")).replaceAll("\\", "/");
  try {
    mkdirSync(directory, { recursive: true });
    for (const template of readdirSync(TEMPLATES).sort()) {
      // npm leaves a file named .gitignore out of a package.
      const file = join(directory, template === "gitignore" ? ".gitignore" : template);
      const text = readFileSync(join(TEMPLATES, template), "utf8");
      const created = create(
        file,
        text.replace("../../schemas", () => schemas),
      );
      print(created ? `created ${file}` : `kept    ${file} (already there)`);
    }
  } catch (error) {
    throw new DocketError("unwritable_file", `Cannot write to ${directory}: ${messageOf(error)}.`);
  }
  print("\nNext:");
  if (relative(".", directory) !== "") print(`  cd ${shellWord(directory)}`);
  print(NEXT_STEPS);
}

export function register(program: Command): void {
  program
    .command("init")
    .description("write a small working project, overwriting nothing")
    .argument("[dir]", "where to write it", ".")
    .action(init);
}
