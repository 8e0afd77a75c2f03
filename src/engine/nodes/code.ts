import { formatPosition } from "../../base/diagnostic.js";
import { Failure } from "../../base/errors.js";
import { isObject, type JsonObject, sameJson, setOwn } from "../../base/json.js";
import { quote } from "../../base/wording.js";
import { keysRead, parseCode } from "../../language/code.js";
import type { CodeNode } from "../../language/definition.js";
import type { CodeError } from "../../protocol/sandbox.js";
import { enforce } from "../../schema/fit.js";
import type { Behaviour, Compiler, Frame } from "../frame.js";
import { schemaOf } from "../schema.js";
import { isEngineKey, type State } from "../state.js";

function select(state: State, keys: readonly string[]): JsonObject {
  const selected: JsonObject = {};
  for (const key of keys) {
    const value = state.get(key);
    if (value !== undefined) setOwn(selected, key, value);
  }
  return selected;
}

function toFailure(node: CodeNode, { code, message, line = 1, column = 1 }: CodeError): Failure {
  const start = node.codeLines[line - 1] ?? node.position;
  // A caught error becomes state, so it must read the same from whichever folder the file is loaded.
  const file = start.file.replace(/.*[\\/]/, "");
  const place = formatPosition({ file, line: start.line, column: start.column + column - 1 });
  return new Failure(code, `${place}: ${message}`);
}

function merge(frame: Frame, returned: JsonObject, sawWholeState: boolean): void {
  // `{ ...s, total }` is a common way to add one key. What it hands back unchanged is no write.
  const writes = Object.entries(returned).filter(
    ([key, value]) => !sawWholeState || !sameJson(value, frame.state.get(key)),
  );
  const reserved = writes.find(([key]) => isEngineKey(key));
  if (reserved) {
    throw new Failure(
      "reserved_key",
      `Code cannot write ${quote(reserved[0])}: keys with "$" belong to the engine.`,
    );
  }
  for (const [key, value] of writes) frame.write(key, value);
}

export function code(node: CodeNode, compiler: Compiler): Behaviour {
  const reads = keysRead(parseCode(node.code));
  const out = schemaOf(node.out, compiler);
  return async (frame) => {
    const state = reads ? select(frame.state, reads) : frame.state.toObject();
    const { port, cancellation, caught } = frame.context;
    const site = { address: frame.address, caught };
    const result = await port.runCode({ code: node.code, state }, cancellation, site);
    if ("error" in result) throw toFailure(node, result.error);
    const value = enforce(out, result.value, "What the code returned", {
      forPerson: !frame.context.caught,
    });
    if (node.as !== undefined || !isObject(value)) return frame.keep(value);
    merge(frame, value, reads === undefined);
    return value;
  };
}
