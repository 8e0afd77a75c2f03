// A judge's answers beside what the workflow needed of them: a check's threshold, or a sift's `atLeast`.
import type { Answer, Answers } from "../../language/answers.js";
import { DEFAULTS, type Node } from "../../language/definition.js";
import type { Questions } from "../../language/questions.js";
import type { JudgeReply } from "../../protocol/host.js";
import { answersIn } from "../../protocol/judgements.js";
import type { Entry } from "./entry.js";

export interface Verdict {
  passed: boolean;
  /** Such as `80%, needed 90%: rejected`. */
  text: string;
}

function compare(answer: Answer, needed: number, success: string): Verdict | undefined {
  if (answer.type === "choice") return undefined;
  const [got, scale, unit] =
    answer.type === "noul" ? [answer.noul, 100, "%"] : [answer.score, 1, ""];
  const passed = got >= needed;
  const figure = (value: number, digits: number): string =>
    `${Number((value * scale).toPrecision(digits))}${unit}`;
  // A near miss must not read "90%, needed 90%".
  const digits = [3, 6].find((it) => passed || figure(got, it) !== figure(needed, it)) ?? 17;
  const outcome = passed ? success : "rejected";
  return { passed, text: `${figure(got, digits)}, needed ${figure(needed, 12)}: ${outcome}` };
}

/** By question id, for the answers that decide something. `node` is a sift, or a judge that is a check. */
function verdictsOn(node: Node, answers: Answers): Map<string, Verdict> {
  const verdicts = new Map<string, Verdict>();
  for (const [id, answer] of Object.entries(answers)) {
    let verdict: Verdict | undefined;
    if (node.node === "judge" && answer.type === "noul") {
      verdict = compare(answer, node.threshold ?? DEFAULTS.threshold, "accepted");
    } else if (node.node === "sift" && node.keep?.question === id.slice(id.indexOf(".") + 1)) {
      verdict = compare(answer, node.keep.atLeast ?? DEFAULTS.threshold, "kept");
    }
    if (verdict) verdicts.set(id, verdict);
  }
  return verdicts;
}

/** What the entry of such a node's call shows of the reply. */
export function describeVerdicts(
  node: Node,
  questions: Questions,
  reply: JudgeReply,
): Pick<Entry, "verdict" | "verdicts"> {
  const verdicts = verdictsOn(node, answersIn(questions, reply) ?? {});
  const all = [...verdicts.values()];
  if (all.length === 0) return {};
  const failed = all.filter(({ passed }) => !passed);
  const verdict =
    node.node === "sift"
      ? `${all.length - failed.length} of ${all.length} kept`
      : (failed.length > 0 ? failed : all).map(({ text }) => text).join("; ");
  return { verdict, verdicts };
}
