// Reads docket.config.yaml.
import { type Diagnostic, diagnose, WorkflowError } from "../base/diagnostic.js";
import { copy, isObject, type Path } from "../base/json.js";
import { quote } from "../base/wording.js";
import type { Config } from "../generated/config.js";
import { validate } from "../generated/config-validator.cjs";
import { readSource, type Source, sourceOrThrow } from "../load/source.js";
import { structured } from "../load/structure.js";
import { problemWithModel } from "./models/aliases.js";
import { builtInOf } from "./models/built-in.js";

/** The mistakes that the schema cannot see. */
function checkNames(config: Config, source: Source): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  function report(code: string, message: string | undefined, path: Path, key = false): void {
    if (message) diagnostics.push(diagnose("error", code, message, source.locate(path, { key })));
  }
  for (const [name, provider] of Object.entries(config.providers ?? {})) {
    const path = ["providers", name];
    if (name.includes("/")) {
      const message = `The provider ${quote(name)} has a name with a slash, which is what separates a provider from its model.`;
      report("invalid-value", message, path, true);
    } else if (!provider.baseUrl && !builtInOf(name, provider)) {
      const message = `The provider ${quote(name)} is not built in, so it needs "baseUrl".`;
      report("missing-key", message, path, true);
    }
  }
  for (const name of Object.keys(config.apis ?? {})) {
    const message = `The API ${quote(name)} gives its name to two tools, so that may hold only letters, digits, "_" and "-".`;
    if (!/^[\w-]+$/.test(name)) report("invalid-value", message, ["apis", name], true);
  }
  for (const section of ["models", "aliases"] as const) {
    for (const [name, model] of Object.entries(config[section] ?? {})) {
      for (const [index, each] of [model].flat().entries()) {
        const path = Array.isArray(model) ? [section, name, index] : [section, name];
        report("invalid-value", problemWithModel(each, config), path);
      }
    }
  }
  for (const name of Object.keys(config.prices ?? {})) {
    const isProvider = !name.includes("/") && !problemWithModel(`${name}/any`, config);
    if (!isProvider)
      report("invalid-value", problemWithModel(name, config), ["prices", name], true);
  }
  return diagnostics;
}

/** Throws a `WorkflowError` that holds every mistake in the source. */
export function configIn(source: Source): Config {
  // A file or a section whose lines are all commented out is null to YAML.
  const written = source.value ?? {};
  const value = isObject(written)
    ? Object.fromEntries(Object.entries(written).filter(([, section]) => section !== null))
    : written;
  const config = structured<Config>({ ...source, value }, validate);
  const diagnostics = checkNames(config, source);
  if (diagnostics.length > 0) throw new WorkflowError(diagnostics);
  return config;
}

/** Throws a `WorkflowError` that holds every mistake in the file. */
export function readConfig(file: string): Config {
  try {
    return configIn(sourceOrThrow(readSource(file)));
  } catch (error) {
    if (!(error instanceof WorkflowError)) throw error;
    // A copy of a diagnostic does not quote its line, where someone may have pasted a key.
    throw new WorkflowError(copy(error.diagnostics), "invalid_config");
  }
}
