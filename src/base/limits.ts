const MB = 1024 * 1024;

/** Set well above real use. docs/reference/limits.md lists them, and what happens past each. */
export const LIMITS = {
  /** A scenario file, which as a recording holds all the replies of a run. */
  scenarioBytes: 64 * MB,
  /** A workflow, config or agent file, and any file that one refers to. */
  documentBytes: 8 * MB,
  /** The values in one document once its YAML aliases are expanded. */
  documentValues: 1_000_000,
  /** The nodes of a workflow together with its children. */
  nodes: 50_000,
  /** The files that a workflow and its children name, each counted as often as it is named. */
  includedBytes: 64 * MB,
  /** A file that a run is handed, or that a tool gives. */
  fileBytes: 250 * MB,
  /** A JSON input file. */
  inputBytes: 128 * MB,
  /** The values in one input, reply, result of code or key of the state. */
  values: 10_000_000,
  /** Levels of lists and objects, in documents, inputs and replies. */
  nesting: 200,
  /** The same in one key of the state, where maps and templates add levels of their own. */
  stateNesting: 400,
  /** The characters of all the texts in one key of the state. */
  stateCharacters: 256 * MB,
  /** The time to check one value against a schema. */
  validationMs: 5_000,
  /** The time to match one text against a schema's pattern, which grows with the text. */
  patternMs: 200,
  patternCharactersPerMs: 10,
  /** The items, branches or batches of one node that are under way at once. */
  concurrency: 10_000,
  /** The characters of one condition. */
  conditionLength: 4_000,
  /** The characters of one text that a template builds. */
  textLength: 64 * MB,
  /** The characters of one tool result that a model is shown. */
  toolResultLength: 100_000,
} as const;
