import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { expect, test } from "vitest";
import { parse, run } from "../../src/index.js";
import { traceRun } from "../../src/otel/index.js";
import { agentNode, document } from "../support/workflows.js";

test.each([
  ["anthropic/claude-sonnet-5-5", "anthropic", "claude-sonnet-5-5"],
  ["gemini/gemini-2.5-pro", "gcp.gemini", "gemini-2.5-pro"],
  ["openrouter/qwen/qwen3-8b", "openrouter", "qwen/qwen3-8b"],
  ["gpt-5", "openai", "gpt-5"],
  ["our-own", "unknown", "our-own"],
])("the spans of %s name the provider apart from the model", async (name, provider, model) => {
  const exporter = new InMemorySpanExporter();
  const spanProcessors = [new SimpleSpanProcessor(exporter)];
  const tracer = new BasicTracerProvider({ spanProcessors }).getTracer("test");
  const host = { agent: async () => ({ value: "Done." }), resolveModel: () => name };
  const workflow = await parse(document([agentNode("write")]));
  await run(workflow, {}, { host, onEvent: traceRun({ tracer }) });
  expect(exporter.getFinishedSpans().slice(0, 2)).toMatchObject([
    {
      name: `chat ${model}`,
      attributes: { "gen_ai.provider.name": provider, "gen_ai.request.model": model },
    },
    { name: "invoke_agent write", attributes: { "gen_ai.provider.name": provider } },
  ]);
});
