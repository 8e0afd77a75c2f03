import { patched } from "@temporalio/workflow";

/**
 * False while the history of the first release is replayed, which must meet the very commands that
 * it holds. Such a run takes up today's rules for side effects and deploys at its next walk.
 */
export const followsCurrentRules = (): boolean => patched("history-2");
