// An approval guards against what a model does, and an MCP client is a model too.
import { DocketError } from "../base/errors.js";
import { quote } from "../base/wording.js";
import type { Journal } from "../journal/store.js";
import { approvalAddress, isApprovalAddress } from "../protocol/addresses.js";
import type { Decisions } from "../runtime/questions.js";

/** A person approved one call, so to order it made again is as much theirs as to approve it. */
export function refuseApprovals(
  journal: Journal,
  runId: string,
  { answers = {}, retry = [] }: Decisions,
): void {
  function refuse(problem: string): never {
    const message = `${problem} A person can, with "docket resume ${runId}" or in "docket view".`;
    throw new DocketError("invalid_answer", message);
  }

  const approval = Object.keys(answers).find(isApprovalAddress);
  if (approval !== undefined)
    refuse(`${quote(approval)} is an approval, which an MCP client cannot give.`);
  if (retry.length === 0) return;
  const addresses = new Set(Array.from(journal.reader(runId).events(), ({ address }) => address));
  const approved = retry.find((address) => addresses.has(approvalAddress(address)));
  if (approved !== undefined)
    refuse(`The call at ${quote(approved)} needed an approval, so an MCP client cannot repeat it.`);
}
