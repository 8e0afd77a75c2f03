// Generated from schemas/config.schema.json by `npm run generate`. Do not edit.

/**
 * A program that speaks MCP on its standard input and output, or a server at a URL.
 *
 * This interface was referenced by `Config`'s JSON-Schema
 * via the `definition` "McpServer".
 */
export type McpServer = McpProgram | McpUrl;
/**
 * A command line, a list of a program and its arguments, or either with settings.
 *
 * This interface was referenced by `Config`'s JSON-Schema
 * via the `definition` "Command".
 */
export type Command = CommandLine | CommandSettings;
/**
 * A command line, or a list of a program and its arguments. No shell reads it.
 *
 * @minItems 1
 *
 * This interface was referenced by `Config`'s JSON-Schema
 * via the `definition` "CommandLine".
 */
export type CommandLine = string | string[];
/**
 * A command line, or a list of a program and its arguments. No shell reads it.
 *
 * @minItems 1
 */
export type CommandLine1 = string | string[];

/**
 * The models and tools that Docket's built-in host supplies: docket.config.yaml.
 */
export interface Config {
  /**
   * Where editors find this schema. Docket never reads it.
   */
  $schema?: string;
  /**
   * Model servers by name. A built-in name, such as openai, changes that provider's settings.
   */
  providers?: {
    [k: string]: Provider;
  };
  /**
   * The models of nodes that name none.
   */
  models?: {
    /**
     * The default for agents: provider/model, or an alias.
     */
    agent?: string;
    /**
     * The default for judges: provider/model, or an alias. Default: the agents' model.
     */
    judge?: string;
  };
  /**
   * Short names for models, such as sonnet: anthropic/claude-sonnet-5-5.
   */
  aliases?: {
    /**
     * A model, or a list in which the next takes over when one is unavailable.
     *
     * @minItems 1
     */
    [k: string]: string | string[];
  };
  /**
   * Prices by provider/model, by alias, or by provider for all of its models.
   */
  prices?: {
    [k: string]: Price;
  };
  /**
   * Files of `docket learn`, relative to this one. Each answers in front of the real judge when it is sure enough.
   */
  learned?: string[];
  /**
   * The most model calls in flight at once. Default: no limit.
   */
  concurrency?: number;
  /**
   * MCP servers by name, whose tools workflows may use.
   */
  mcpServers?: {
    [k: string]: McpServer;
  };
  /**
   * The programs that workflows may run, by tool name.
   */
  commands?: {
    [k: string]: Command;
  };
  /**
   * HTTP APIs by name. Each gives the tools NAME-get and NAME-send.
   */
  apis?: {
    [k: string]: Api;
  };
  /**
   * The programs that script nodes may name in "with". Each is given the path of the script as its last argument.
   */
  interpreters?: {
    [k: string]: CommandLine;
  };
  /**
   * Who may use docket serve, and how much it takes on.
   */
  serve?: {
    /**
     * Past these, a request gets 413 or 429.
     */
    limits?: {
      /**
       * The largest JSON body. Default: 2 MB.
       */
      bodyBytes?: number;
      /**
       * The largest upload. Default: 50 MB.
       */
      uploadBytes?: number;
      /**
       * Uploads at once. Default: 8.
       */
      uploads?: number;
      /**
       * Event streams and waiting requests at once. Default: 1,000.
       */
      streams?: number;
      /**
       * Runs that are running at once. Default: 2,000.
       */
      liveRuns?: number;
    };
    /**
     * Bearer tokens by name. The name is journaled as who answered. With none, the server listens on loopback only.
     */
    tokens?: {
      [k: string]: Token;
    };
  };
}
/**
 * A model server and how to call it.
 *
 * This interface was referenced by `Config`'s JSON-Schema
 * via the `definition` "Provider".
 */
export interface Provider {
  /**
   * The protocol. Default: that of the built-in provider of this name, else openai-compatible.
   */
  type?:
    | "openai-compatible"
    | "openai"
    | "openai-responses"
    | "anthropic"
    | "gemini"
    | "azure"
    | "bedrock"
    | "vertex"
    | "system-one";
  /**
   * The server's address, such as http://127.0.0.1:8080/v1. ${VAR} is read from the environment.
   */
  baseUrl?: string;
  /**
   * The name of the environment variable that holds the key.
   */
  apiKeyEnv?: string;
  /**
   * More HTTP headers. ${VAR} is read from the environment.
   */
  headers?: {
    [k: string]: string;
  };
  /**
   * For bedrock and vertex. Default: AWS_REGION; GOOGLE_VERTEX_LOCATION, else global.
   */
  region?: string;
  /**
   * For vertex: the Google Cloud project. Default: GOOGLE_VERTEX_PROJECT.
   */
  project?: string;
  /**
   * How long one request may take: 500ms, 30s, 5m or 2h. Default: the node's timeout, else 30m.
   */
  timeout?: string;
  /**
   * Whether an agent's replies are streamed. Default: yes, unless token counts might be lost.
   */
  stream?: boolean;
  /**
   * Whether to ask for prompt caching for agents, where it must be asked for. Default: true.
   */
  cache?: boolean;
  /**
   * Whether a session that would outgrow the context has its oldest tool results left out. Default: false.
   */
  trimHistory?: boolean;
  /**
   * The size of the models' context in tokens, for trimHistory. Default: the built-in size.
   */
  contextSize?: number;
  /**
   * The most tokens in one reply. Default: the server's limit.
   */
  maxOutputTokens?: number;
  /**
   * The sampling temperature. Default: the server's for agents, 0 for judges.
   */
  temperature?: number;
  /**
   * The AI SDK's provider options, such as reasoningEffort. An openai-compatible server gets unknown ones as fields of the request.
   */
  options?: {
    [k: string]: unknown;
  };
}
/**
 * US dollars for a million tokens.
 *
 * This interface was referenced by `Config`'s JSON-Schema
 * via the `definition` "Price".
 */
export interface Price {
  /**
   * The price of input tokens.
   */
  input: number;
  /**
   * The price of output tokens.
   */
  output: number;
  /**
   * The price of input tokens that the provider read from its cache. Default: that of input.
   */
  cachedInput?: number;
  /**
   * The price of input tokens that the provider wrote to its cache. Default: 1.25 times that of input, or twice for a cache of an hour.
   */
  cacheWrite?: number;
}
/**
 * An HTTP API. Values may hold ${VAR} and ${VAR:-default}.
 *
 * This interface was referenced by `Config`'s JSON-Schema
 * via the `definition` "Api".
 */
export interface Api {
  /**
   * Every request goes to this address, or below it.
   */
  baseUrl: string;
  /**
   * Headers for every request, such as Authorization.
   */
  headers?: {
    [k: string]: string;
  };
  /**
   * What a model is told of the API, such as its paths.
   */
  description?: string;
}
/**
 * One caller of docket serve.
 *
 * This interface was referenced by `Config`'s JSON-Schema
 * via the `definition` "Token".
 */
export interface Token {
  /**
   * The environment variable that holds the token.
   */
  env: string;
  /**
   * What it may do: start runs, read them, answer their questions, or operate (terminate, retry, and settle unknown outcomes).
   *
   * @minItems 1
   */
  may: ("start" | "read" | "answer" | "operate")[];
  /**
   * The names of the only workflows that it may use. Default: all.
   *
   * @minItems 1
   */
  workflows?: string[];
}
/**
 * An MCP server that Docket starts. ${VAR} in any value is read from the environment.
 *
 * This interface was referenced by `Config`'s JSON-Schema
 * via the `definition` "McpProgram".
 */
export interface McpProgram {
  /**
   * The transport.
   */
  type?: "stdio";
  /**
   * The program.
   */
  command: string;
  /**
   * Its arguments.
   */
  args?: string[];
  /**
   * The longest that one tool call may take, in milliseconds. As in Claude Code, less than 1000 means no limit.
   */
  timeout?: number;
  /**
   * Its environment variables.
   */
  env?: {
    [k: string]: string;
  };
  /**
   * The folder that it runs in. Default: the config file's.
   */
  cwd?: string;
}
/**
 * An MCP server over HTTP. ${VAR} in any value is read from the environment.
 *
 * This interface was referenced by `Config`'s JSON-Schema
 * via the `definition` "McpUrl".
 */
export interface McpUrl {
  /**
   * The transport. Both names mean Streamable HTTP.
   */
  type?: "http" | "streamable-http";
  /**
   * Its address.
   */
  url: string;
  /**
   * The longest that one tool call may take, in milliseconds. As in Claude Code, less than 1000 means no limit.
   */
  timeout?: number;
  /**
   * HTTP headers, such as Authorization.
   */
  headers?: {
    [k: string]: string;
  };
}
/**
 * A command with settings.
 *
 * This interface was referenced by `Config`'s JSON-Schema
 * via the `definition` "CommandSettings".
 */
export interface CommandSettings {
  run: CommandLine1;
  /**
   * What a model is told about the command.
   */
  description?: string;
  /**
   * How long it may run: 500ms, 30s, 5m or 2h.
   */
  timeout?: string;
  /**
   * Whether running it twice does no harm.
   */
  repeatable?: boolean;
  /**
   * Whether a caller may add arguments.
   */
  args?: boolean;
  /**
   * More environment variables.
   */
  env?: {
    [k: string]: string;
  };
}
