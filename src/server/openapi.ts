// The API's description in OpenAPI 3.1, with a route and types for each workflow.
import type { Json, JsonObject } from "../base/json.js";
import type { Workflow } from "../language/workflow.js";
import { LARGEST_PAGE, PAGE_SIZE } from "./lists.js";
import {
  Components,
  listOfItems,
  named,
  object,
  STATUS,
  TEXT,
  type WorkflowTypes,
} from "./openapi-schemas.js";
import { LONGEST_WAIT_SECONDS } from "./waiting.js";

const REFUSALS: Record<number, string> = {
  400: "The request is malformed.",
  401: "The token is missing or unknown.",
  403: "The token may not do this.",
  404: "There is no such thing that the token may see.",
  409: "It is too late, or the id belongs to another run.",
  413: "The body is past the limit.",
  422: "A value does not fit its schema.",
  429: "The server is at a limit. Try again later.",
};

const asJson = (schema: Json): JsonObject => ({ "application/json": { schema } });
const reply = (description: string, schema: Json): JsonObject => ({
  description,
  content: asJson(schema),
});
const body = (schema: Json): JsonObject => ({ required: true, content: asJson(schema) });
const inPath = (name: string): JsonObject => ({ name, in: "path", required: true, schema: TEXT });

function inQuery(name: string, description: string, schema: Json = TEXT): JsonObject {
  return { name, in: "query", description, schema };
}

function responses(successes: JsonObject, ...more: number[]): JsonObject {
  const refusals = [400, 401, 403, ...more].map((status) => [
    status,
    reply(REFUSALS[status] as string, named("Refusal")),
  ]);
  return { ...successes, ...Object.fromEntries(refusals) };
}

const BYTES = { "application/octet-stream": { schema: { type: "string", format: "binary" } } };
const WAIT = inQuery("wait", "Give the run at its next stop, or after this many seconds.", {
  type: "number",
  minimum: 0,
  maximum: LONGEST_WAIT_SECONDS,
});
const PAGING = [
  inQuery("workflow", "Only those of this workflow."),
  inQuery("limit", "The most on a page.", {
    type: "integer",
    minimum: 1,
    maximum: LARGEST_PAGE,
    default: PAGE_SIZE,
  }),
  inQuery("after", 'The "next" of the page before.'),
];

function startOperation({ name, description }: Workflow, types: WorkflowTypes): JsonObject {
  const input = { input: types.input };
  const options = {
    runId: { ...TEXT, description: "The same id and input again give the same run." },
    tags: listOfItems(TEXT),
  };
  return {
    operationId: `start${types.name}`,
    summary: `Start a run of ${name}`,
    ...(description !== undefined && { description }),
    parameters: [WAIT],
    requestBody: body(
      types.needsInput ? object(input, options) : object({}, { ...input, ...options }),
    ),
    responses: responses(
      {
        200: reply('With "wait": the run has stopped.', types.run),
        202: reply("The run is stored, and goes on.", named("Accepted")),
      },
      ...[409, 413, 422, 429],
    ),
  };
}

function runPaths(run: Json): JsonObject {
  const id = inPath("id");
  const time = "An ISO time, or milliseconds since 1970.";
  return {
    "/v1/runs": {
      get: {
        operationId: "listRuns",
        summary: "List runs, newest first",
        parameters: [
          inQuery("status", "Runs with any of these.", listOfItems(STATUS)),
          inQuery("tags", "Runs with all of these.", listOfItems(TEXT)),
          inQuery("since", `Runs that started then or later. ${time}`),
          inQuery("until", `Runs that started before then. ${time}`),
          ...PAGING,
        ],
        responses: responses({ 200: reply("A page of runs.", named("RunPage")) }, 422),
      },
    },
    "/v1/runs/{id}": {
      get: {
        operationId: "getRun",
        summary: "Get a run",
        parameters: [id, WAIT],
        responses: responses({ 200: reply("The run.", run) }, 404, 429),
      },
    },
    "/v1/runs/{id}/events": {
      get: {
        operationId: "followRun",
        summary: "Follow a run's events",
        parameters: [
          id,
          inQuery("after", "The id of the last event that is known.", { type: "integer" }),
          { name: "Last-Event-ID", in: "header", description: 'Replaces "after".', schema: TEXT },
        ],
        responses: responses(
          {
            200: {
              description:
                "Server-sent events, each one JSON. A call.delta has no id, and is not replayed.",
              content: { "text/event-stream": { schema: TEXT } },
            },
            204: { description: "The run has ended, and has no later event." },
          },
          ...[404, 429],
        ),
      },
    },
    "/v1/runs/{id}/answers": {
      post: {
        operationId: "answerRun",
        summary: "Answer questions, or settle tool calls whose outcome is unknown",
        parameters: [id, WAIT],
        requestBody: body(
          object(
            {},
            {
              answers: { type: "object", additionalProperties: true, description: "By address." },
              retry: { ...listOfItems(TEXT), description: "The addresses of calls to make again." },
            },
          ),
        ),
        responses: responses(
          { 200: reply('Stored. With "wait", the run.', { anyOf: [run, named("Accepted")] }) },
          ...[404, 409, 413, 422, 429],
        ),
      },
    },
    "/v1/runs/{id}/terminate": {
      post: {
        operationId: "terminateRun",
        summary: "End a run for good",
        parameters: [id],
        responses: responses(
          { 200: reply("It has stopped.", object({ runId: TEXT, status: STATUS })) },
          404,
          409,
        ),
      },
    },
    "/v1/questions": {
      get: {
        operationId: "listQuestions",
        summary: "List the open questions, oldest first",
        parameters: [inQuery("runId", "Only those of this run."), ...PAGING],
        responses: responses({ 200: reply("A page of questions.", named("QuestionPage")) }, 422),
      },
    },
  };
}

const OTHER_PATHS: JsonObject = {
  "/v1/files": {
    post: {
      operationId: "uploadFile",
      summary: "Upload a file, to give in an input or an answer",
      description: "A body of any other type is taken as the file's bytes.",
      parameters: [inQuery("name", "The file's name.")],
      requestBody: {
        required: true,
        content: {
          "multipart/form-data": { schema: object({ file: { ...TEXT, format: "binary" } }) },
        },
      },
      responses: responses({ 201: reply("Its reference.", named("FileReference")) }, 413, 422, 429),
    },
  },
  "/v1/files/{hash}": {
    get: {
      operationId: "downloadFile",
      summary: "Download a file that the token uploaded, or that is in a run that it may read",
      parameters: [inPath("hash"), inQuery("name", "The name to save it under.")],
      // With a JSON schema for any status, a generated client may read the bytes as text.
      responses: {
        200: { description: "Its bytes.", content: BYTES },
        default: { description: "A Refusal, as on the other routes." },
      },
    },
  },
  "/v1/openapi.json": {
    get: {
      operationId: "describeApi",
      summary: "This description",
      responses: responses({ 200: reply("An OpenAPI document.", { type: "object" }) }),
    },
  },
  "/healthz": {
    get: {
      operationId: "checkHealth",
      summary: "Whether the server takes requests",
      security: [],
      responses: { 200: reply("It does.", object({ status: TEXT })) },
    },
  },
};

export function describeApi(workflows: readonly Workflow[], hasTokens: boolean): object {
  const components = new Components();
  const paths: JsonObject = {};
  const runs = workflows.map((workflow) => {
    const types = components.addWorkflow(workflow.definition);
    const path = `/v1/workflows/${encodeURIComponent(workflow.name)}/runs`;
    paths[path] = { post: startOperation(workflow, types) };
    return types.run;
  });
  return {
    openapi: "3.1.0",
    info: { title: "Docket", version: "1" },
    // The journal may also hold runs of workflows that are not served.
    paths: { ...paths, ...runPaths({ anyOf: [...runs, named("Run")] }), ...OTHER_PATHS },
    ...(hasTokens && { security: [{ token: [] }] }),
    components: {
      schemas: components.schemas,
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}
