import type { JsonObject } from "./json.js";
import type { Action } from "./schema.js";

/** The base of every error that comes from talking to Sayso. */
export class SaysoError extends Error {
  override name = this.constructor.name;
}

/** The address or the token is missing, or is not what it should be. */
export class Misconfigured extends SaysoError {}

/** Sayso gave no answer, however often it was asked. */
export class Unreachable extends SaysoError {}

/** Sayso answered with a problem. `code` is stable, and `errors` names the fields at fault. */
export class Refused extends SaysoError {
  readonly code: string;
  readonly errors: { pointer: string; message: string }[];

  constructor(
    readonly status: number,
    readonly problem: JsonObject,
    /** An earlier try, whose answer was lost, may have got through. */
    readonly repeated = false,
  ) {
    const detail = String(problem.detail ?? "");
    const errors = (problem.errors ?? []) as Refused["errors"];
    const unsaid = errors.slice(1); // The detail tells only the first.
    super([detail, ...unsaid.map(({ pointer, message }) => `${pointer}: ${message}`)].join(" "));
    this.code = String(problem.code);
    this.errors = errors;
  }

  isAbout(pointer: string): boolean {
    return this.errors.some((each) => each.pointer.startsWith(pointer));
  }
}

/** The action has changed, or its status does not allow this. */
export class Conflict extends Refused {}

/** The arguments do not fit the function's schema, so nothing was proposed. */
export class InvalidArguments extends SaysoError {}

/** A reviewed function did not run, or a question got no answer. `action` says why. */
export class Declined extends SaysoError {
  constructor(
    message: string,
    readonly action: Action,
  ) {
    super(message);
  }
}

/** An earlier call of a reviewed function started, and nobody knows how far it got. */
export class MayBeDone extends Error {
  override name = "MayBeDone";

  constructor(
    message: string,
    readonly action: Action,
  ) {
    super(message);
  }
}

/** Throw this in a reviewed function that has certainly changed nothing. */
export class NotDone extends Error {
  override name = "NotDone";
}
