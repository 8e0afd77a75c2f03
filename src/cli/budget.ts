import type { Command } from "commander";
import { DocketError } from "../base/errors.js";
import { quote } from "../base/wording.js";
import type { Budget } from "../generated/workflow.js";
import { collect, splitAssignment } from "./input.js";

export function addBudgetFlag(command: Command): Command {
  return command.option(
    "--budget <field=limit>",
    "a limit such as costUsd=2, or none (repeatable)",
    collect,
  );
}

export function readBudget(assignments: string[] = []): Budget {
  const limits = assignments.map((assignment) => {
    const [field, written] = splitAssignment("--budget", assignment);
    const limit = written === "none" ? Infinity : Number(written.trim() || Number.NaN);
    if (!Number.isNaN(limit)) return [field, limit];
    throw new DocketError(
      "invalid_budget",
      `The budget's ${field} must be a number or none, but is ${quote(written)}.`,
    );
  });
  return Object.fromEntries(limits);
}
