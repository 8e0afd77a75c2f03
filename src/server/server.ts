// The HTTP server of `docket serve` and `docket view`: a thin layer on the run service.
import { once, setMaxListeners } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setImmediate } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { DocketError, messageOf } from "../base/errors.js";
import { createSlots } from "../base/semaphore.js";
import { quote } from "../base/wording.js";
import { viewerPage } from "../viewer/document.js";
import { addSessionRoutes, authenticate, localOnly, mayUse } from "./access.js";
import type { App, ServerOptions, Service } from "./context.js";
import { respondToError } from "./errors.js";
import { addFileRoutes } from "./file-routes.js";
import { addLabelRoutes } from "./label-routes.js";
import { DEFAULT_LIMITS } from "./limits.js";
import { describeApi } from "./openapi.js";
import { addPageRoutes } from "./page-routes.js";
import { limitOpen } from "./requests.js";
import { addRunRoutes } from "./run-routes.js";
import { checkAddress } from "./tokens.js";
import { Uploads } from "./uploads.js";

interface RunningServer {
  url: string;
  /** Stops listening, ends streams and waits, and lets other requests finish. The runs go on. */
  close(): Promise<void>;
}

/** How long a request that is under way may delay a stop. */
const GRACE_MS = 3000;
/** Longer than a proxy keeps an idle connection, so that it never reuses one that is being closed. */
const KEEP_ALIVE_MS = 75_000;
/** Further requests begin in a later turn of the event loop, so that a burst does not stall the runs. */
const REQUESTS_PER_TURN = 8;
const HEADERS = {
  "cache-control": "no-store",
  // The rest of the policy is in the page, which keeps it when it is a file.
  "content-security-policy": "frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

function serviceOf(options: ServerOptions, stopping: AbortSignal): Service {
  const { runs, files, workflows = [], tokens = [] } = options;
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const count = limitOpen(limits.streams, "open streams and waits");
  setMaxListeners(0, stopping);
  return {
    ...options,
    ...{ workflows, tokens, limits, uploads: new Uploads(runs, files) },
    holdStream(exchange) {
      count(exchange);
      const { outgoing } = exchange.env;
      if (stopping.aborted || outgoing.destroyed) return AbortSignal.abort();
      const ended = new AbortController();
      stopping.addEventListener("abort", () => ended.abort(), { signal: ended.signal });
      outgoing.once("close", () => ended.abort());
      return ended.signal;
    },
  };
}

function createApp(service: Service): App {
  const app: App = new Hono();
  let page: string | undefined;
  app.onError((error, exchange) => respondToError(error, exchange, service.onError));
  app.notFound((exchange) => {
    const route = `${exchange.req.method} ${exchange.req.path}`;
    const message = `There is no route ${quote(route)}. /v1/openapi.json lists them.`;
    return respondToError(new DocketError("not_found", message), exchange);
  });
  app.use((exchange, next) => {
    for (const [name, value] of Object.entries(HEADERS)) exchange.header(name, value);
    return next();
  });
  if (service.tokens.length === 0) app.use(localOnly);
  app.get("/healthz", (exchange) => exchange.json({ status: "ok" }));
  // It holds no data, and shows the sign-in form until the caller is known.
  app.get("/", (exchange) => {
    page ??= viewerPage();
    return exchange.html(page);
  });

  app.use(authenticate(service));
  app.get("/v1/openapi.json", (exchange) => {
    const workflows = service.workflows.filter(({ name }) => mayUse(exchange.var.caller, name));
    return exchange.json(describeApi(workflows, service.tokens.length > 0));
  });
  addRunRoutes(app, service);
  addFileRoutes(app, service);
  addSessionRoutes(app, service);
  addPageRoutes(app, service);
  if (service.journal) addLabelRoutes(app, service, service.journal);
  return app;
}

async function listen(server: Server, port: number, address: string): Promise<string> {
  await once(server.listen(port, address), "listening").catch((error) => {
    const cause = error.code === "EADDRINUSE" ? "it is in use" : messageOf(error);
    throw new DocketError("port_unavailable", `Cannot listen on port ${port}: ${cause}.`);
  });
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}/`;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { port = 0, address = "127.0.0.1", tokens = [] } = options;
  checkAddress(address, tokens);
  const stopping = new AbortController();
  const app = createApp(serviceOf(options, stopping.signal));
  // The models' SDKs in this process must keep the standard `Request` and `Response`.
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const inTurn = createSlots(REQUESTS_PER_TURN);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    response.once("close", () => {
      if (stopping.signal.aborted) server.closeIdleConnections();
    });
    void inTurn(new AbortController().signal, () => {
      listener(request, response);
      return setImmediate();
    });
  });
  return {
    url: await listen(server, port, address),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      stopping.abort();
      const timer = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await closed;
      clearTimeout(timer);
    },
  };
}
