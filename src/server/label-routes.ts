// The page's routes for confirming and correcting judges' answers.
import { isObject } from "../base/json.js";
import type { Journal } from "../journal/store.js";
import { correct } from "../runs/corrections.js";
import { checkRun, checkWorkflow, mayUse, needs } from "./access.js";
import type { App, Service } from "./context.js";
import { badRequest } from "./errors.js";
import { Labelling } from "./label-queue.js";
import { limitBody, readBody, readWhole } from "./requests.js";

export function addLabelRoutes(app: App, service: Service, journal: Journal): void {
  const labelling = new Labelling(journal);

  app.get("/api/judges", needs("read"), async (exchange) =>
    exchange.json(await labelling.judges((workflow) => mayUse(exchange.var.caller, workflow))),
  );

  app.get("/api/labels", needs("read"), async (exchange) => {
    const { workflow = "", node = "", skip } = exchange.req.query();
    checkWorkflow(exchange.var.caller, workflow);
    return exchange.json(await labelling.queue(workflow, node, readWhole("skip", skip) ?? 0));
  });

  app.get("/api/corrections", needs("read"), async (exchange) => {
    const runId = exchange.req.query("id") ?? "";
    await checkRun(service, exchange.var.caller, runId);
    return exchange.json(journal.corrections(runId));
  });

  // A refusal tells what the judge was asked, so this needs `read` too.
  const limited = limitBody(service.limits.bodyBytes);
  app.post("/api/corrections", needs("answer"), needs("read"), limited, async (exchange) => {
    const { caller } = exchange.var;
    const runId = exchange.req.query("id") ?? "";
    const { address, labels } = await readBody(exchange, ["address", "labels"]);
    if (typeof address !== "string" || !isObject(labels) || Object.keys(labels).length === 0) {
      throw badRequest('Give the "address" of a call, and its "labels" by question.');
    }
    await checkRun(service, caller, runId);
    await correct(journal, runId, { address, labels, by: caller.name });
    return exchange.json({});
  });
}
