// What a model's name stands for: aliases, and lists of fallback models.
import { getOwn } from "../../base/json.js";
import { didYouMean, listOf, quote } from "../../base/wording.js";
import type { Config } from "../../generated/config.js";
import { withProvider } from "../../protocol/model-names.js";
import { BUILT_IN, builtInOf } from "./built-in.js";

/** The models that a name stands for, in order. In a circle of aliases, one is still an alias. */
export function withoutAliases(name: string, { aliases }: Config): string[] {
  const models = new Set<string>();
  const followed = new Set<string>();
  function follow(current: string, open: string[]): void {
    const target = getOwn(aliases, current);
    if (target === undefined) models.add(withProvider(current));
    else if (open.includes(current)) models.add(current);
    else if (!followed.has(current)) {
      followed.add(current);
      for (const next of [target].flat()) follow(next, [...open, current]);
    }
  }
  follow(name, []);
  return [...models];
}

function problemWithName(name: string, config: Config): string | undefined {
  const [provider = "", ...model] = name.split("/");
  const providers = [
    ...new Set([...Object.keys(config.providers ?? {}), ...Object.keys(BUILT_IN)]),
  ];
  if (providers.includes(provider)) {
    const usual = builtInOf(provider, getOwn(config.providers, provider))?.model;
    return model.join("/") || usual
      ? undefined
      : `${quote(name)} names no model: write ${provider}/<model>.`;
  }
  if (model.length > 0) {
    const hint =
      didYouMean(provider, providers) ||
      ` The providers are ${listOf(providers, "and")}; docket.config.yaml can add others.`;
    return `The model ${quote(name)} has the unknown provider ${quote(provider)}.${hint}`;
  }
  const hint =
    didYouMean(name, Object.keys(config.aliases ?? {})) ||
    ` Write provider/model, or add it to docket.config.yaml: aliases: { ${name}: <provider>/<model> }.`;
  return `The model ${quote(name)} is neither provider/model nor an alias.${hint}`;
}

/** What keeps a name from meaning a model, or a list of them, if anything. */
export function problemWithModel(written: string, config: Config): string | undefined {
  const names = withoutAliases(written, config);
  if (names.length === 0) return `The alias ${quote(written)} lists no model.`;
  if (names.some((name) => Object.hasOwn(config.aliases ?? {}, name))) {
    return `The alias ${quote(written)} leads back to itself.`;
  }
  return names.map((name) => problemWithName(name, config)).find(Boolean);
}
