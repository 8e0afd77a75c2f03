// The edges of a workflow, the root's and a child's alike: its input and its output.

import { Failure } from "../base/errors.js";
import { copy, isObject, type Json, type JsonObject } from "../base/json.js";
import { kindOf, quote } from "../base/wording.js";
import type { Definition } from "../language/definition.js";
import { compileTemplate } from "../language/template.js";
import { enforce } from "../schema/fit.js";
import { selfContained } from "../schema/references.js";
import { compileValidator, type Validator } from "../schema/validation.js";
import { type Audience, explainViolations } from "../schema/violations.js";
import type { Compiler, Context } from "./frame.js";
import { schemaOf } from "./schema.js";
import { checkSize } from "./size.js";
import { isEngineKey, type State, withoutEngineKeys } from "./state.js";
import { Ended } from "./stops.js";

const inputValidators = new WeakMap<Definition, Validator>();

/** The first state: the input with its schema's defaults. Throws if the input does not fit. */
export function acceptInput(definition: Definition, given: Json, audience?: Audience): JsonObject {
  function refuse(cause: string): never {
    throw new Failure("invalid_input", `Bad input for ${quote(definition.name)}: ${cause}`);
  }

  if (!isObject(given)) refuse(`It must be an object, but is ${kindOf(given)}.`);
  let input = given;
  if (definition.input !== undefined) {
    const validate =
      inputValidators.get(definition) ??
      compileValidator(selfContained(definition.input, definition.schemas), { defaults: true });
    inputValidators.set(definition, validate);
    input = copy(given);
    const violations = validate(input);
    if (violations.length > 0) refuse(explainViolations(violations, "It", audience));
  }
  const reserved = Object.keys(input).find(isEngineKey);
  if (reserved !== undefined)
    refuse(`${quote(reserved)} holds a "$", and such keys belong to the engine.`);
  return input;
}

export type RunDocument = (state: State, context: Context) => Promise<Json>;

/** Runs the steps, and gives the output. */
export function compileDocument(compiler: Compiler): RunDocument {
  const { steps, result, output } = compiler.definition;
  const body = compiler.block(steps);
  const render = result === undefined ? undefined : compileTemplate(result);
  const schema = schemaOf(output, compiler);
  return async (state, context) => {
    let made: Json | undefined;
    try {
      await body(state, context);
      made = render?.(state);
    } catch (thrown) {
      if (!(thrown instanceof Ended)) throw thrown;
      if (thrown.outcome instanceof Failure) throw thrown.outcome;
      made = thrown.outcome.result;
    }
    if (made !== undefined) checkSize("result", made);
    const value = made === undefined ? withoutEngineKeys(state.toObject()) : made;
    return enforce(schema, value, "The workflow's output", { forPerson: !context.caught });
  };
}
