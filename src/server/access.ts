// Who may make a request, and what each caller may see and do.
import type { MiddlewareHandler } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { DocketError } from "../base/errors.js";
import { listOf, quote } from "../base/wording.js";
import type { Session } from "../viewer/replies.js";
import type { App, Env, Exchange, Service } from "./context.js";
import { unknownRun } from "./errors.js";
import {
  type Caller,
  PERMISSIONS,
  type Permission,
  SESSION_SECONDS,
  sessionOf,
  tokenOfSecret,
  tokenOfSession,
} from "./tokens.js";

/** With any port, so that a tunnel works. Another name may be a page's own, pointed at loopback. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
const COOKIE = "docket_session";

/** Whether it comes from the server's own page, or from no page at all. */
function isSameOrigin({ req }: Exchange): boolean {
  const origin = req.header("origin");
  if (origin === undefined || req.header("sec-fetch-site") === "same-origin") return true;
  return URL.canParse(origin) && new URL(origin).host === req.header("host")?.toLowerCase();
}

/** For a server with no tokens. */
export const localOnly: MiddlewareHandler<Env> = (exchange, next) => {
  if (LOOPBACK.test(exchange.req.header("host") ?? "") && isSameOrigin(exchange)) return next();
  const message =
    "With no tokens, the server answers only its own page and programs on this machine.";
  throw new DocketError("forbidden", message);
};

function callerOf(exchange: Exchange, { tokens, by }: Service): Caller | undefined {
  if (tokens.length === 0) return { name: by, may: PERMISSIONS };
  const header = exchange.req.header("authorization");
  const bearer = /^Bearer +(\S+)$/i.exec(header ?? "")?.[1];
  if (bearer !== undefined) return tokenOfSecret(tokens, bearer);
  // A browser also sends the cookie for a page on another port or subdomain.
  if (!isSameOrigin(exchange)) return undefined;
  return tokenOfSession(tokens, getCookie(exchange, COOKIE) ?? "");
}

export function authenticate(service: Service): MiddlewareHandler<Env> {
  return (exchange, next) => {
    const caller = callerOf(exchange, service);
    if (!caller) {
      throw new DocketError("unauthorized", 'Send a known token as "Authorization: Bearer TOKEN".');
    }
    exchange.set("caller", caller);
    return next();
  };
}

/** Refuses a caller that has none of the permissions. */
export function checkMay({ name, may }: Caller, wanted: Permission[], purpose = "this"): void {
  if (wanted.some((permission) => may.includes(permission))) return;
  const message = `The token ${quote(name)} needs the permission ${listOf(wanted.map(quote))} for ${purpose}.`;
  throw new DocketError("forbidden", message);
}

export function needs(...anyOf: Permission[]): MiddlewareHandler<Env> {
  return (exchange, next) => {
    checkMay(exchange.var.caller, anyOf);
    return next();
  };
}

export const mayUse = ({ workflows }: Caller, workflow: string): boolean =>
  workflows?.includes(workflow) ?? true;

export function checkWorkflow(caller: Caller, workflow: string): void {
  if (mayUse(caller, workflow)) return;
  const message = `The token ${quote(caller.name)} may not use the workflow ${quote(workflow)}.`;
  throw new DocketError("forbidden", message);
}

/** To a token, a run of a workflow that it may not use does not exist. */
export async function checkRun({ runs }: Service, caller: Caller, runId: string): Promise<void> {
  if (!caller.workflows) return;
  // One question names the workflow too, and `get` reads all of them.
  const [question] = (await runs.questions({ runId, limit: 1 })).questions;
  if (!mayUse(caller, (question ?? (await runs.get(runId))).workflow)) throw unknownRun();
}

function describe({ name, may, secret }: Caller, { journal }: Service): Session {
  const keepsCorrections = journal !== undefined;
  return { name: secret === undefined ? undefined : name, may: [...may], keepsCorrections };
}

/** Signing in and out, for the page and for `EventSource`, which can send no header. */
export function addSessionRoutes(app: App, service: Service): void {
  app.get("/api/session", (exchange) => exchange.json(describe(exchange.var.caller, service)));
  app.post("/api/session", (exchange) => {
    const { caller } = exchange.var;
    // A cookie cannot renew itself, or a stolen one would last for ever.
    if (
      caller.secret !== undefined &&
      /^Bearer +\S+$/i.test(exchange.req.header("authorization") ?? "")
    ) {
      setCookie(exchange, COOKIE, sessionOf(caller.secret), {
        httpOnly: true,
        sameSite: "Strict",
        secure: exchange.req.header("origin")?.startsWith("https:"),
        maxAge: SESSION_SECONDS,
      });
    }
    return exchange.json(describe(caller, service));
  });
  app.delete("/api/session", (exchange) => {
    deleteCookie(exchange, COOKIE);
    return exchange.json({});
  });
}
