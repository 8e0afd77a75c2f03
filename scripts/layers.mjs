// Which folders of src/ may import which. `npm run generate` turns this into the linter's rules.

const CORE = ["base", "generated", "schema", "rows", "language", "protocol"];
const RUNNING = [...CORE, "load", "check", "engine", "sandbox", "journal", "runtime"];

/** A folder names only folders above it, so there can be no cycle. */
const LAYERS = {
  base: [],
  generated: ["base"],
  schema: ["base", "generated"],
  rows: ["base"],
  language: ["base", "generated", "schema"],
  protocol: ["base", "generated", "schema", "language"],
  markup: ["base"],
  load: CORE,
  check: [...CORE, "load"],
  engine: CORE,
  sandbox: CORE,
  journal: CORE,
  learning: CORE,
  runtime: RUNNING,
  adapters: [...CORE, "load", "check", "runtime", "learning"],
  runs: RUNNING,
  scenarios: [...RUNNING, "adapters", "markup"],
  evaluation: [...RUNNING, "markup", "runs", "learning"],
  terminal: [...CORE, "runs"],
  graph: [...CORE, "markup"],
  otel: [...CORE, "runs"],
  viewer: [...CORE, "markup", "journal", "runs", "graph"],
  server: [...CORE, "journal", "runs", "viewer"],
  mcp: [...RUNNING, "adapters", "runs"],
  lsp: [...CORE, "load", "check", "runtime", "adapters", "scenarios", "graph"],
  temporal: [...RUNNING, "runs", "scenarios", "viewer"],
};

/** The command line may import them all, and none may import it. */
const FOLDERS = [...Object.keys(LAYERS), "cli"];

export function layerRules() {
  const overrides = Object.entries(LAYERS).map(([folder, allowed]) => {
    const forbidden = FOLDERS.filter((other) => other !== folder && !allowed.includes(other));
    const group = forbidden.map((other) => `../**/${other}/**`);
    const message = `src/${folder} may not import this folder: see scripts/layers.mjs.`;
    const noRestrictedImports = { level: "error", options: { patterns: [{ group, message }] } };
    return {
      includes: [`src/${folder}/**`],
      linter: { rules: { style: { noRestrictedImports } } },
    };
  });
  return `{ "overrides": [\n${overrides.map((rule) => JSON.stringify(rule)).join(",\n")}\n] }\n`;
}
