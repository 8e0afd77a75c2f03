// Compiles the pure part of JavaScript to closures: no assignment, no loop statement, and a function
// only as the argument of a list's method. Any other syntax hands the whole code over.
import type { AnyNode, CallExpression, MemberExpression, ObjectExpression } from "acorn";
import type { JsonObject } from "../../base/json.js";
import { fixedName } from "../../language/code.js";
import {
  type Callback,
  FUNCTIONS,
  ITERATIONS,
  LIST_METHODS,
  OPERATORS,
  TEXT_METHODS,
  UNARY_OPERATORS,
} from "./built-ins.js";
import { Scope } from "./scope.js";
import { type Evaluation, handOver, put } from "./values.js";

type Compiled<T = unknown> = (run: Evaluation) => T;

/** What the rest of a chain gives once a `?.` in it has met nothing. */
const SKIPPED = Symbol("skipped");
/** What a statement gives if it does not return. */
const GOES_ON = Symbol("goes on");
const SOURCE_CHARACTERS_PER_STEP = 10;

export function compileFunction(node: AnyNode, outer?: Scope): Compiled<Callback> {
  if (node.type !== "ArrowFunctionExpression" || node.async) handOver();
  const scope = new Scope(node.params, outer);
  const parameters = node.params.map((parameter) => scope.bind(parameter));
  const body = (node.expression ? expression : statement)(node.body, scope);
  // With no loops, a call does each operation of its text at most once.
  const steps = (node.end - node.start) / SOURCE_CHARACTERS_PER_STEP;
  return (run) =>
    (...args) => {
      run.spend(steps);
      for (let index = 0; index < parameters.length; index++) parameters[index]?.(run, args[index]);
      const value = body(run);
      return value === GOES_ON ? undefined : value;
    };
}

function inOrder(statements: Compiled[]): Compiled {
  return (run) => {
    for (const next of statements) {
      const value = next(run);
      if (value !== GOES_ON) return value;
    }
    return GOES_ON;
  };
}

function statement(node: AnyNode, scope: Scope): Compiled {
  switch (node.type) {
    case "BlockStatement": {
      const declared = node.body.flatMap((child) =>
        child.type === "VariableDeclaration" ? child.declarations.map(({ id }) => id) : [],
      );
      const inner = new Scope(declared, scope);
      return inOrder(node.body.map((child) => statement(child, inner)));
    }
    case "VariableDeclaration":
      if (node.kind !== "const" && node.kind !== "let") handOver();
      return inOrder(node.declarations.map((child) => statement(child, scope)));
    case "VariableDeclarator": {
      const value = expression(node.init ?? handOver(), scope);
      const assign = scope.bind(node.id);
      return (run) => {
        assign(run, value(run));
        return GOES_ON;
      };
    }
    case "IfStatement": {
      const test = expression(node.test, scope);
      const yes = statement(node.consequent, scope);
      const no = node.alternate ? statement(node.alternate, scope) : () => GOES_ON;
      return (run) => (test(run) ? yes(run) : no(run));
    }
    case "ReturnStatement":
      return node.argument ? expression(node.argument, scope) : () => undefined;
    case "ThrowStatement":
      return handOver;
    default:
      return handOver();
  }
}

function expression(node: AnyNode, scope: Scope): Compiled {
  switch (node.type) {
    case "ParenthesizedExpression":
      return expression(node.expression, scope);
    case "Literal": {
      const { value } = node.regex || node.bigint ? handOver() : node;
      return () => value;
    }
    case "Identifier": {
      const slot = scope.slotOf(node.name);
      if (slot !== undefined) return (run) => run.slots[slot];
      return node.name === "undefined" ? () => undefined : handOver();
    }
    case "TemplateLiteral": {
      const values = items(node.expressions, scope);
      const [first, ...rest] = node.quasis.map(({ value }) => value.cooked);
      return (run) =>
        values(run).reduce((text, value, at) => text + run.show(value) + rest[at], first);
    }
    case "ArrayExpression":
      return items(node.elements, scope);
    case "ObjectExpression":
      return object(node, scope);
    case "UnaryExpression": {
      const operate = UNARY_OPERATORS.get(node.operator) ?? handOver();
      const argument = expression(node.argument, scope);
      return (run) => operate(argument(run));
    }
    case "BinaryExpression": {
      const operate = OPERATORS.get(node.operator) ?? handOver();
      const [left, right] = [expression(node.left, scope), expression(node.right, scope)];
      return (run) => operate(run, left(run), right(run));
    }
    case "LogicalExpression": {
      const [left, right] = [expression(node.left, scope), expression(node.right, scope)];
      if (node.operator === "&&") return (run) => left(run) && right(run);
      if (node.operator === "||") return (run) => left(run) || right(run);
      return (run) => left(run) ?? right(run);
    }
    case "ConditionalExpression": {
      const test = expression(node.test, scope);
      const [yes, no] = [expression(node.consequent, scope), expression(node.alternate, scope)];
      return (run) => (test(run) ? yes(run) : no(run));
    }
    case "ChainExpression": {
      const chain = expression(node.expression, scope);
      return (run) => {
        const value = chain(run);
        return value === SKIPPED ? undefined : value;
      };
    }
    case "MemberExpression": {
      const name = fixedName(node.property, false);
      const key = node.computed ? expression(node.property, scope) : () => name;
      return member(node, scope, (run, target) => run.property(target, key(run)));
    }
    case "CallExpression":
      return call(node, scope);
    default:
      return handOver();
  }
}

/** The items of a list, or the arguments of a call. */
function items(nodes: (AnyNode | null)[], scope: Scope): Compiled<unknown[]> {
  const parts = nodes.map((node) => {
    const isSpread = node?.type === "SpreadElement";
    return { isSpread, value: expression(isSpread ? node.argument : (node ?? handOver()), scope) };
  });
  return (run) => {
    const list: unknown[] = [];
    for (const { isSpread, value } of parts) {
      if (isSpread) for (const item of run.list(value(run))) list.push(item);
      else list.push(value(run));
    }
    return list;
  };
}

function object(node: ObjectExpression, scope: Scope): Compiled {
  const parts = node.properties.map((property) => {
    if (property.type === "SpreadElement") return { value: expression(property.argument, scope) };
    const name = fixedName(property.key, false);
    const key = property.computed ? expression(property.key, scope) : () => name;
    // A getter or a method is a function, which `expression` does not take.
    return { key, value: expression(property.value, scope) };
  });
  return (run) => {
    const built = {};
    for (const { key, value } of parts) {
      const given = value(run);
      if (key) put(built, run.show(key(run)), given);
      else for (const name of run.keys(given ?? {})) put(built, name, (given as JsonObject)[name]);
    }
    return built;
  };
}

function member(
  node: MemberExpression,
  scope: Scope,
  use: (run: Evaluation, target: unknown) => unknown,
): Compiled {
  const object = expression(node.object, scope);
  const { optional } = node;
  return (run) => {
    const target = object(run);
    const isSkipped = target === SKIPPED || (optional && (target === null || target === undefined));
    return isSkipped ? SKIPPED : use(run, target);
  };
}

function isGlobal(node: AnyNode, scope: Scope): node is AnyNode & { name: string } {
  return node.type === "Identifier" && scope.slotOf(node.name) === undefined;
}

function callGlobal(name: string, args: Compiled<unknown[]>): Compiled {
  const perform = FUNCTIONS.get(name) ?? handOver();
  return (run) => perform(run, args(run));
}

function call({ callee, arguments: written, optional }: CallExpression, scope: Scope): Compiled {
  if (isGlobal(callee, scope)) return callGlobal(callee.name, items(written, scope));
  if (optional || callee.type !== "MemberExpression" || callee.computed) handOver();
  const name = fixedName(callee.property, false) ?? handOver();
  if (isGlobal(callee.object, scope)) {
    return callGlobal(`${callee.object.name}.${name}`, items(written, scope));
  }
  const iterate = ITERATIONS.get(name);
  if (iterate) {
    const callback = compileFunction(written[0] ?? handOver(), scope);
    const rest = items(written.slice(1), scope);
    return member(callee, scope, (run, list) =>
      Array.isArray(list) ? iterate(list, callback(run), rest(run), run) : handOver(),
    );
  }
  const [ofList, ofText] = [LIST_METHODS.get(name), TEXT_METHODS.get(name)];
  const args = ofList || ofText ? items(written, scope) : handOver();
  return member(callee, scope, (run, self) =>
    Array.isArray(self)
      ? (ofList ?? handOver())(run, run.list(self), args(run))
      : (ofText ?? handOver())(run, run.text(self), args(run)),
  );
}
