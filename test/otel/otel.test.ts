import { join } from "node:path";
import { context, SpanStatusCode } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { expect, test } from "vitest";
import { load, openStore, parse, resume, run } from "../../src/index.js";
import { traceRun } from "../../src/otel/index.js";
import { askNode, DESK, fanOut, project } from "../support/sample-run.js";
import { agentNode, document } from "../support/workflows.js";

context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

async function traced(steps, options = {}) {
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({
    spanProcessors: [new SimpleSpanProcessor(exporter)],
  }).getTracer("test");
  const cwd = project(steps);
  const { default: host } = await import(join(cwd, "host.mjs"));
  const given = {
    host,
    store: openStore(join(cwd, ".docket")),
    onEvent: traceRun({ tracer, ...options }),
  };
  const workflow = await load(join(cwd, "flow.json"));
  await tracer.startActiveSpan("request", async (span) => {
    await run(workflow, {}, { ...given, runId: "first" });
    span.end();
  });
  return { exporter, spans: exporter.getFinishedSpans(), given };
}

function nesting(spans, parent?, indent = "") {
  return spans
    .filter((span) => span.parentSpanContext?.spanId === parent?.spanContext().spanId)
    .flatMap((span) => [indent + span.name, ...nesting(spans, span, `${indent}  `)]);
}

const recorded = (spans) =>
  JSON.stringify(spans.map(({ attributes, status, events }) => [attributes, status, events]));

test("spans are nested as the run is, below the caller's own", async () => {
  const { spans } = await traced(DESK);
  expect(nesting(spans).join("\n")).toMatchInlineSnapshot(`
    "request
      invoke_workflow test
        router triage
          chat
          invoke_agent investigate
            chat asked-for
            execute_tool lookup
            execute_tool task
              invoke_agent scout
                chat
                execute_tool lookup
                chat
            chat asked-for
        invoke_agent writer
          chat
          review
          chat
          review"
  `);
  expect(spans.find(({ name }) => name === "chat asked-for")?.attributes).toMatchObject({
    "gen_ai.operation.name": "chat",
    "gen_ai.request.model": "asked-for",
    "gen_ai.response.model": "real-model",
    "gen_ai.usage.input_tokens": 100,
    "gen_ai.usage.output_tokens": 10,
    "docket.run.id": "first",
    "docket.address": "investigate/$turn[0]",
  });
});

test("nothing that was said is recorded, not even in an error, unless it is asked for", async () => {
  const steps = [...DESK, ...fanOut(8)];
  const said = ["Do it.", "bold", "found", "order", "Not a draft", "Look."];
  const { spans } = await traced(steps);
  expect(said.filter((text) => recorded(spans).includes(text))).toEqual([]);
  const failed = spans.filter(({ status }) => status.code === SpanStatusCode.ERROR);
  expect(failed.map(({ name, attributes }) => [name, attributes["error.type"]])).toEqual([
    ["chat", "adapter_error"],
    ["invoke_agent each", "adapter_error"],
    ["item", "adapter_error"],
  ]);
  const captured = recorded((await traced(steps, { captureContent: true })).spans);
  expect(said.filter((text) => captured.includes(text))).toEqual(said);
});

test("given the workflow, groups that run side by side each hold their own nodes", async () => {
  const group = (label) => ({ node: "group", label, body: agentNode(`in-${label}`) });
  const steps = [{ node: "parallel", label: "both", branches: [group("a"), group("b")] }];
  const { spans } = await traced(steps, { workflow: await parse(document(steps)) });
  const parentOf = (name) => {
    const id = spans.find((span) => span.name === name)?.parentSpanContext?.spanId;
    return spans.find((span) => span.spanContext().spanId === id)?.name;
  };
  expect(["invoke_agent in-a", "invoke_agent in-b"].map(parentOf)).toEqual(["group a", "group b"]);
});

test("a resume does not count the calls that it replays again", async () => {
  const { exporter, given } = await traced([
    agentNode("before"),
    askNode("ok"),
    agentNode("after"),
  ]);
  await resume("first", { ...given, answers: { ok: true } });
  const named = (name) => exporter.getFinishedSpans().filter((span) => span.name === name);
  expect(named("chat").map((span) => span.attributes["docket.address"])).toEqual([
    "before/$turn[0]",
    "after/$turn[0]",
  ]);
  expect(named("invoke_workflow test").map((span) => span.attributes["docket.status"])).toEqual([
    "waiting",
    "complete",
  ]);
});
