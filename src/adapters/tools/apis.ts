// The HTTP APIs that a config names, as tools. A caller chooses a path below `baseUrl`, and no header.
import type { JsonObject } from "../../base/json.js";
import type { Environment } from "../../base/secrets.js";
import type { Api } from "../../generated/config.js";
import type { Tool } from "../../protocol/host.js";
import { type ApiArguments, callApi } from "./api-call.js";
import { targetOf } from "./api-target.js";

const SCALAR = ["string", "number", "boolean"];

const SHARED: JsonObject = {
  path: {
    type: "array",
    items: { type: ["string", "number"] },
    description: 'The path, one segment an item, not encoded: ["orders", "17"] is /orders/17.',
  },
  query: {
    type: "object",
    additionalProperties: { type: [...SCALAR, "null", "array"], items: { type: SCALAR } },
    description: "Query parameters, not encoded. A list repeats its name.",
  },
  accept: {
    type: "array",
    items: { type: "integer", minimum: 100, maximum: 599 },
    description: "Statuses outside 2xx that are a result and no error, such as 404.",
  },
};

const SENDING: JsonObject = {
  method: { enum: ["POST", "PUT", "PATCH", "DELETE"], description: "Default: POST." },
  body: { description: "Sent as JSON." },
};

export const API_RESULT: JsonObject = {
  type: "object",
  required: ["status", "body"],
  properties: { status: { type: "integer", minimum: 200, maximum: 599 }, body: {} },
  additionalProperties: false,
};

function parameters(properties: JsonObject): JsonObject {
  return { type: "object", properties, required: ["path"], additionalProperties: false };
}

function toolsFor(name: string, api: Api, env: Environment): [string, Tool][] {
  const about = ["Gives { status, body }.", api.description].filter(Boolean).join(" ");
  const get: Tool = {
    description: `Read from the ${name} API with GET. ${about}`,
    parameters: parameters(SHARED),
    repeatable: true,
    run: (args: ApiArguments, context) =>
      callApi(targetOf(name, api, env), { ...args, method: "GET" }, context),
  };
  const send: Tool = {
    description: `Change something through the ${name} API. ${about}`,
    parameters: parameters({ ...SHARED, ...SENDING }),
    run: (args: ApiArguments, context) =>
      callApi(targetOf(name, api, env), { ...args, method: args.method ?? "POST" }, context),
  };
  return [
    [`${name}-get`, get],
    [`${name}-send`, send],
  ];
}

/** `NAME-get` and `NAME-send` for each API. Variables are read when a tool is called. */
export function apiTools(apis: Record<string, Api>, env: Environment): Record<string, Tool> {
  return Object.fromEntries(
    Object.entries(apis).flatMap(([name, api]) => toolsFor(name, api, env)),
  );
}

/** Throws if an API behind one of these tools cannot be called, as when its key is not set. */
export function checkApis(apis: Record<string, Api>, env: Environment, tools: string[]): void {
  for (const [name, api] of Object.entries(apis)) {
    if (toolsFor(name, api, env).some(([tool]) => tools.includes(tool))) targetOf(name, api, env);
  }
}
