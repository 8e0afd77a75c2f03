/** Why a run or a node failed, as data. */
export interface ErrorInfo {
  code: string;
  message: string;
  address: string;
}

/** Docket refused to start, or could not use a file or a store. The message is for a person. */
export class DocketError extends Error {
  override name = "DocketError";

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function hasCode<Code extends string>(
  error: unknown,
  code: Code,
): error is DocketError & { code: Code } {
  return error instanceof DocketError && error.code === code;
}

/** A failure inside a run. It gets the address of the first node that it passes through. */
export class Failure extends Error {
  override name = "Failure";

  constructor(
    readonly code: string,
    message: string,
    public address?: string,
  ) {
    super(message);
  }

  get info(): ErrorInfo {
    return { code: this.code, message: this.message, address: this.address ?? "" };
  }
}

export function messageOf(error: unknown): string {
  const message = (error as { message?: unknown } | null | undefined)?.message;
  return typeof message === "string" ? message : String(error);
}
