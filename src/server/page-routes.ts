// What only the viewer's page asks for. A run's id is in the query, where any text can stand.
import { isUnderWay } from "../runs/follow.js";
import type { Runs } from "../runs/runs.js";
import type { Fate } from "../viewer/replies.js";
import { packRun, type RunSlice } from "../viewer/run-data.js";
import { checkRun, mayUse, needs } from "./access.js";
import { takeAnswers } from "./answers.js";
import type { App, Exchange, Service } from "./context.js";
import { unknownRun, unless } from "./errors.js";
import { listRuns } from "./lists.js";
import { limitBody, readWhole } from "./requests.js";
import { Search } from "./search.js";

const runIdOf = ({ req }: Exchange): string => req.query("id") ?? "";

async function readRun(service: Service, exchange: Exchange): Promise<Response> {
  const { req } = exchange;
  const runId = runIdOf(exchange);
  const cursor = readWhole("cursor", req.query("cursor")) ?? 0;
  const startedAt = readWhole("startedAt", req.query("startedAt"));
  let slice: RunSlice = await service.runs.read(runId, cursor);
  // The id may have gone to another run since the page last asked.
  const isAnother = startedAt !== undefined && startedAt !== slice.header.startedAt;
  if (isAnother) slice = await service.runs.read(runId, 0);
  if (!mayUse(exchange.var.caller, slice.header.definition.name)) throw unknownRun();
  const liveText = slice.status === "running" ? await service.liveText?.(runId) : undefined;
  const resumeCommand = service.resumeCommand?.(runId);
  return exchange.json(packRun({ ...slice, liveText, resumeCommand }, cursor === 0 || isAnother));
}

async function fateOf(runs: Runs, runId: string, address: string): Promise<Fate> {
  const { questions, status } = await runs.get(runId);
  if (questions.some((question) => question.address === address)) return { status: "open" };
  const { events } = await runs.read(runId);
  const end = events.findLast((event) => event.type === "call.end" && event.address === address);
  if (end?.type !== "call.end") return { status: "withdrawn" };
  // An answer that is stored becomes an event only when its run takes it up.
  if (end.status === "waiting" && isUnderWay(status)) return { status: "open" };
  if (end.source === "deadline") return { status: "expired" };
  if (end.source === "person" && end.status === "complete" && "value" in end.reply) {
    return { status: "answered", by: end.by, value: end.reply.value };
  }
  return { status: "withdrawn" };
}

export function addPageRoutes(app: App, service: Service): void {
  const search = new Search(service.runs);

  app.get("/api/runs", needs("read"), async (exchange) => {
    const words = exchange.req.query("search")?.trim();
    const page = await listRuns(
      service,
      exchange,
      words ? (run) => search.matches(run, words) : undefined,
    );
    // The list shows no questions, and they can be large.
    return exchange.json({ ...page, runs: page.runs.map(({ questions, ...run }) => run) });
  });

  app.get("/api/run", needs("read"), (exchange) => readRun(service, exchange));

  app.get("/api/question", needs("read"), async (exchange) => {
    const runId = runIdOf(exchange);
    const fate = await checkRun(service, exchange.var.caller, runId)
      .then(() => fateOf(service.runs, runId, exchange.req.query("address") ?? ""))
      .catch(unless("unknown_run"));
    return exchange.json(fate ?? { status: "withdrawn" });
  });

  const limited = limitBody(service.limits.bodyBytes);
  app.post("/api/answers", needs("answer", "operate"), limited, async (exchange) => {
    await takeAnswers(service, exchange, runIdOf(exchange));
    return exchange.json({});
  });
}
