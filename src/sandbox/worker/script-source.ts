// Turns a script as a model writes it into one that can follow others in the same global scope.
import { type AnyNode, type Program, parse } from "acorn";
import { recursive } from "acorn-walk";

interface Edit {
  start: number;
  end: number;
  text: string;
}

const insert = (at: number, text: string): Edit => ({ start: at, end: at, text });

function parseScript(code: string): Program {
  return parse(code, {
    ecmaVersion: "latest",
    allowAwaitOutsideFunction: true,
    allowReturnOutsideFunction: true,
  });
}

function lastStatement(code: string): AnyNode | undefined {
  try {
    return parseScript(code).body.findLast((statement) => statement.type !== "EmptyStatement");
  } catch {
    return undefined;
  }
}

const BRACE_OPENING_A_STATEMENT = /\{(?<=(?:^|;[ \t]*)\{)/gm;
const MOST_GUESSES = 20;

/** JavaScript reads a final `{ a, b }` as a block, but its author means an object. */
function withFinalObject(code: string): string {
  const last = lastStatement(code);
  if (last && last.type !== "BlockStatement") return code;
  const end = code.lastIndexOf("}") + 1;
  const braces = [...code.matchAll(BRACE_OPENING_A_STATEMENT)].slice(-MOST_GUESSES);
  for (const { index: start } of braces.reverse()) {
    const changed = `${code.slice(0, start)};(${code.slice(start, end)})${code.slice(end)}`;
    if (lastStatement(changed)?.start === start + 1) return changed;
  }
  return code;
}

/** `var` is the one kind of declaration that may be repeated. */
function asVar(statement: AnyNode): Edit[] {
  const { start, end } = statement;
  if (statement.type === "ClassDeclaration") {
    return [insert(start, `var ${statement.id?.name} = `), insert(end, ";")];
  }
  if (statement.type !== "VariableDeclaration") return [];
  if (statement.kind !== "const" && statement.kind !== "let") return [];
  const unset = statement.declarations.filter((declaration) => !declaration.init);
  return [
    { start, end: start + statement.kind.length, text: "var" },
    ...unset.map((declaration) => insert(declaration.end, " = void 0")),
    insert(end, ";"),
  ];
}

/** A top-level `return x` leaves the script's block with `x` as its last expression. */
function returnsAsBreaks(program: Program, code: string): Edit[] {
  const edits: Edit[] = [];
  recursive(program, undefined, {
    Function() {},
    ReturnStatement({ start, end, argument }) {
      const rest = argument ? code.slice(start + "return".length, end) : "void 0";
      edits.push({ start, end, text: `{ 0, ${rest}; break $script; }` });
    },
  });
  return edits;
}

/**
 * The script to evaluate, in which every line is one further down. Throws acorn's SyntaxError for a
 * script that does not parse.
 */
export function prepareScript(written: string): string {
  const code = withFinalObject(written);
  const program = parseScript(code);
  const returns = returnsAsBreaks(program, code);
  const edits = [...program.body.flatMap(asVar), ...returns].sort((a, b) => a.start - b.start);
  const edited =
    edits.map((edit, i) => code.slice(edits[i - 1]?.end ?? 0, edit.start) + edit.text).join("") +
    code.slice(edits.at(-1)?.end);
  if (returns.length === 0) return `\n${edited}`;
  // Functions declared in a block would be gone after it.
  const kept = program.body.map((statement) =>
    statement.type === "FunctionDeclaration"
      ? `this.${statement.id.name} = ${statement.id.name};`
      : "",
  );
  return `$script: { ${kept.join("")} void 0;\n${edited}\n}`;
}
