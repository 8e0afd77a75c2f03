// The routes of /v1 that start, read and steer runs.
import { DocketError } from "../base/errors.js";
import { didYouMean, kindOf, quote } from "../base/wording.js";
import type { Workflow } from "../language/workflow.js";
import type { StartOptions } from "../runs/runs.js";
import { checkRun, checkWorkflow, mayUse, needs } from "./access.js";
import { takeAnswers } from "./answers.js";
import type { App, Exchange, Service } from "./context.js";
import { badRequest } from "./errors.js";
import { streamEvents } from "./events.js";
import { listQuestions, listRuns, RUN_FILTERS, withoutPath } from "./lists.js";
import { checkQuery, limitBody, readBody } from "./requests.js";
import type { Caller } from "./tokens.js";
import { readWait } from "./waiting.js";

function findWorkflow({ workflows }: Service, caller: Caller, name: string): Workflow {
  checkWorkflow(caller, name);
  const found = workflows.find((workflow) => workflow.name === name);
  if (found) return found;
  const names = workflows.map((workflow) => workflow.name).filter((it) => mayUse(caller, it));
  const message = `No workflow ${quote(name)} is served here.${didYouMean(name, names)}`;
  throw new DocketError("unknown_workflow", message);
}

async function startRun(service: Service, exchange: Exchange, name: string): Promise<Response> {
  const { caller } = exchange.var;
  const workflow = findWorkflow(service, caller, name);
  const wait = readWait(service, exchange);
  const { input = {}, ...options } = await readBody(exchange, ["input", "runId", "tags"]);
  if (options.tags !== undefined && !Array.isArray(options.tags)) {
    throw badRequest(`"tags" must be a list of texts, but is ${kindOf(options.tags)}.`);
  }
  if (options.runId === "." || options.runId === "..") {
    throw new DocketError("invalid_run_id", `No URL can name a run ${quote(options.runId)}.`);
  }
  await service.uploads.checkNamed(caller, input);
  const { runId } = await service.runs.start(workflow, input, {
    ...(options as StartOptions),
    models: service.models,
  });
  if (!wait) return exchange.json({ runId }, 202);
  const run = await wait(runId);
  return exchange.json(run, run.status === "running" || run.status === "interrupted" ? 202 : 200);
}

export function addRunRoutes(app: App, service: Service): void {
  const { runs } = service;
  const limited = limitBody(service.limits.bodyBytes);

  app.post("/v1/workflows/:name/runs", needs("start"), limited, (exchange) =>
    startRun(service, exchange, exchange.req.param("name")),
  );

  app.get("/v1/runs", needs("read"), async (exchange) => {
    checkQuery(exchange, RUN_FILTERS);
    return exchange.json(await listRuns(service, exchange));
  });

  app.get("/v1/questions", needs("read"), async (exchange) =>
    exchange.json(await listQuestions(service, exchange)),
  );

  app.get("/v1/runs/:id", needs("read"), async (exchange) => {
    const runId = exchange.req.param("id");
    await checkRun(service, exchange.var.caller, runId);
    const wait = readWait(service, exchange);
    return exchange.json(wait ? await wait(runId) : withoutPath(await runs.get(runId)));
  });

  app.get("/v1/runs/:id/events", needs("read"), (exchange) =>
    streamEvents(service, exchange, exchange.req.param("id")),
  );

  app.post("/v1/runs/:id/answers", needs("answer", "operate"), limited, async (exchange) => {
    const runId = exchange.req.param("id");
    const wait = readWait(service, exchange);
    await takeAnswers(service, exchange, runId);
    return exchange.json(wait ? await wait(runId) : { runId });
  });

  app.post("/v1/runs/:id/terminate", needs("operate"), async (exchange) => {
    const runId = exchange.req.param("id");
    checkQuery(exchange, []);
    await checkRun(service, exchange.var.caller, runId);
    await runs.terminate(runId);
    return exchange.json({ runId, status: "terminated" });
  });
}
