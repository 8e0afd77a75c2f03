// The v2 nodes that ask a judge: judge, pick, sift and route.

import { getOwn, mapValues } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import type * as V2 from "../../generated/agentrun.js";
import type { Branch, JudgeNode } from "../../generated/workflow.js";
import { readQuestions } from "../../language/questions.js";
import { selfContained } from "../../schema/references.js";
import { type Draft, withoutUndefined } from "./draft.js";
import { duration, keyOf, sharedFields } from "./fields.js";
import { inCode, literal, stateFunction } from "./javascript.js";
import { pathAt, shown, text } from "./reads.js";

/** v2 asks about all of a sift's items at once. */
const SIFT_BATCH = 1_000;
const CONFIDENCE = ".confidence";
const FOR_A_JUDGE = ["state", "instructions", "unsure", "provider", "model", "timeoutMs"] as const;

function judgeFields(
  node: V2.Judge | V2.Pick | V2.Sift | V2.Route,
  draft: Draft,
): Pick<JudgeNode, "model" | "timeout" | "requires" | "metadata"> {
  const { provider, model, timeoutMs, evidence } = node;
  if (evidence !== undefined) draft.drop("evidence", "has no effect: Docket attaches no sources.");
  if (
    node.node !== "sift" &&
    (node.node === "route" ? node.as : keyOf(node, draft))?.includes(".")
  ) {
    const field = node.as === undefined ? "label" : "as";
    draft.drop(field, 'holds a ".", so the raw answers are not kept beside the value.');
  }
  return {
    model: [provider, model].filter(Boolean).join("/") || undefined,
    timeout: duration(timeoutMs && timeoutMs / 1000),
    ...sharedFields(node, draft, { evidence }),
  };
}

export function judge(node: V2.Judge, draft: Draft): void {
  draft.writing(keyOf(node, draft), (as) =>
    draft.own({
      node: "judge",
      state: shown(node.state, draft),
      out: node.out,
      as,
      ...judgeFields(node, draft),
    }),
  );
}

export function pick(node: V2.Pick, draft: Draft): void {
  draft.writing(keyOf(node, draft), (as) =>
    draft.own({
      node: "pick",
      items: pathAt(node.itemsPath, ["itemsPath"], draft),
      describe: text(node.describe, ["describe"], draft),
      instructions: node.instructions,
      state: node.state && shown(node.state, draft),
      allowNone: node.allowNone,
      as,
      ...judgeFields(node, draft),
    }),
  );
}

/** The question in a `keep.path` of the form `<question>.confidence`. */
function confidenceAsked({ keep, out }: V2.Sift, draft: Draft): string | undefined {
  if (!keep?.path.endsWith(CONFIDENCE)) return undefined;
  const { questions } = readQuestions(selfContained(out, draft.conversion.schemas));
  const id = keep.path.slice(0, -CONFIDENCE.length);
  return getOwn(questions, id) && !getOwn(questions, keep.path) ? id : undefined;
}

export function sift(node: V2.Sift, draft: Draft): void {
  const { keep } = node;
  const confident = confidenceAsked(node, draft);
  draft.writing(keyOf(node, draft), (as) => {
    draft.own({
      node: "sift",
      items: pathAt(node.itemsPath, ["itemsPath"], draft),
      describe: node.describe && text(node.describe, ["describe"], draft),
      state: node.state && shown(node.state, draft),
      out: node.out,
      keep:
        keep && confident === undefined
          ? withoutUndefined({ question: keep.path, atLeast: keep.gte })
          : undefined,
      batch: SIFT_BATCH,
      as,
      ...judgeFields(node, draft),
    });
    if (confident === undefined) return;
    const code = stateFunction(
      `const { items, values, answers } = ${inCode([as])};`,
      `const isKept = (index) => answers[index].confidence[${literal(confident)}] >= ${keep?.gte ?? 0.5};`,
      "const kept = [...items.keys()].filter(isKept);",
      "return { items: kept.map((index) => items[index]), kept, values, answers };",
    );
    draft.extra("keep", ["keep"], { node: "code", code, as });
  });
}

function checkRoute(node: V2.Route, draft: Draft): void {
  const misplaced = (field: string, message: string) =>
    draft.error("misplaced-key", message, [field], { key: true });
  if (node.valuePath !== undefined) {
    for (const field of FOR_A_JUDGE.filter((name) => node[name] !== undefined)) {
      misplaced(field, `A route with "valuePath" asks no judge, so it takes no ${quote(field)}.`);
    }
  } else if (node.instructions === undefined) {
    const message =
      'A route needs "instructions" to ask the judge, or "valuePath" to follow the state.';
    draft.error("missing-key", message, []);
  } else if (node.otherwise !== undefined) {
    misplaced(
      "otherwise",
      '"otherwise" goes with "valuePath". A judged route diverts with "unsure".',
    );
  }
}

export function route(node: V2.Route, draft: Draft): void {
  checkRoute(node, draft);
  const { as: key, valuePath, otherwise, unsure } = node;
  const as = key?.includes(".") ? draft.scratchKey("value") : key;

  function branch({ criteria, body }: V2.Route["branches"][string], name: string): Branch {
    // The branch may read the route's value, so that takes v2's names before anything else runs.
    const start = draft.inner();
    if (key !== undefined && as !== undefined) {
      const [chosen, fallback] = valuePath ? ["value", "fallback"] : ["branch", "unsure"];
      const from = inCode([as]);
      const fields = `${chosen}: ${from}.chosen, taken: ${from}.taken, ${fallback}: ${from}.fallback`;
      start.write("taken", key, `{ ${fields} }`);
    }
    return withoutUndefined({
      criteria: criteria || undefined,
      body: [...start.nodes, ...draft.block(body, "branches", name, "body")],
    });
  }

  const choice =
    valuePath === undefined
      ? {
          instructions: node.instructions,
          state: shown(node.state, draft),
          unsure: unsure && { below: unsure.gte, branch: unsure.branch },
        }
      : { value: pathAt(valuePath, ["valuePath"], draft, otherwise !== undefined), otherwise };
  draft.own({
    node: "router",
    ...choice,
    as,
    ...judgeFields(node, draft),
    branches: mapValues(node.branches, branch),
  });
}
