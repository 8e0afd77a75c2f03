// Pages of runs and of questions, holding only what the caller may see.
import { setImmediate } from "node:timers/promises";
import type { RunPage, RunStatus, RunSummary } from "../journal/listing.js";
import type { Paging } from "../journal/paging.js";
import type { QuestionPage } from "../journal/questions.js";
import { checkWorkflow, mayUse } from "./access.js";
import type { Exchange, Service } from "./context.js";
import { badRequest } from "./errors.js";
import { checkQuery, readTime, readWhole } from "./requests.js";

export const PAGE_SIZE = 50;
export const LARGEST_PAGE = 500;
/** How many entries one request looks through, and how many at a time. */
const MOST_SCANNED = 2000;
const SCAN_SIZE = 200;

export const RUN_FILTERS = [
  "status",
  "workflow",
  "tag",
  "tags",
  "since",
  "until",
  "limit",
  "after",
];

interface Page<Item> {
  items: Item[];
  next?: string;
}

type Test<Item> = (item: Item) => boolean | Promise<boolean>;

/** Where the workflow's file lies is the server's own business. */
export function withoutPath<Run extends RunSummary>(run: Run): Run {
  return { ...run, file: undefined };
}

/** For a test that the store cannot make. The page may be short although another follows. */
async function filteredPage<Item>(
  fetch: (paging: Paging) => Promise<Page<Item>>,
  { limit = PAGE_SIZE, after }: Paging,
  test?: Test<Item>,
): Promise<Page<Item>> {
  if (!test) return fetch({ limit, after });
  const found: Item[] = [];
  let size = SCAN_SIZE;
  let next = after;
  for (let scanned = 0; found.length < limit && scanned < MOST_SCANNED; ) {
    const page = await fetch({ limit: size, after: next });
    const kept: Item[] = [];
    for (const item of page.items) if (await test(item)) kept.push(item);
    const surplus = kept[limit - found.length];
    if (surplus !== undefined) {
      // Only the store can make a cursor, so it is asked for a page that ends at the right place.
      size = page.items.indexOf(surplus);
      continue;
    }
    found.push(...kept);
    scanned += size;
    next = page.next;
    if (next === undefined) break;
    await setImmediate();
  }
  return { items: found, next };
}

function readPaging({ req }: Exchange): Paging {
  const limit = readWhole("limit", req.query("limit"), LARGEST_PAGE);
  if (limit === 0) throw badRequest('"limit" must be 1 or more.');
  return { limit, after: req.query("after") };
}

/** The workflow to ask the store for or, if the caller has several, the test for them. */
function readScope({ req, var: { caller } }: Exchange): {
  workflow?: string;
  isVisible?: Test<{ workflow: string }>;
} {
  const [only, ...others] = caller.workflows ?? [];
  const workflow = req.query("workflow") ?? (others.length === 0 ? only : undefined);
  if (workflow !== undefined) checkWorkflow(caller, workflow);
  if (workflow !== undefined || only === undefined) return { workflow };
  return { isVisible: (item) => mayUse(caller, item.workflow) };
}

export async function listRuns(
  { runs }: Service,
  exchange: Exchange,
  matches?: Test<RunSummary>,
): Promise<RunPage> {
  const { req } = exchange;
  const { workflow, isVisible } = readScope(exchange);
  const filter = {
    workflow,
    status: req.queries("status")?.flatMap((written) => written.split(",") as RunStatus[]),
    tags: ["tag", "tags"].flatMap((name) => req.queries(name) ?? []),
    since: readTime(exchange, "since"),
    until: readTime(exchange, "until"),
  };
  const { items, next } = await filteredPage<RunSummary>(
    (paging) => runs.list({ ...filter, ...paging }).then((page) => ({ ...page, items: page.runs })),
    readPaging(exchange),
    matches ? (run) => isVisible?.(run) !== false && matches(run) : isVisible,
  );
  return { runs: items.map(withoutPath), next };
}

export async function listQuestions(service: Service, exchange: Exchange): Promise<QuestionPage> {
  checkQuery(exchange, ["workflow", "runId", "limit", "after"]);
  const { workflow, isVisible } = readScope(exchange);
  const runId = exchange.req.query("runId");
  const { items, next } = await filteredPage<QuestionPage["questions"][number]>(
    async (paging) => {
      const page = await service.runs.questions({ workflow, runId, ...paging });
      return { ...page, items: page.questions };
    },
    readPaging(exchange),
    isVisible,
  );
  return { questions: items, next };
}
