// Random code and states, to hold the evaluator and the narrowing of paths to QuickJS.
import fc from "fast-check";
import { expect } from "vitest";
import { parseCode } from "../../src/language/code.js";
import { runInQuickJs } from "../../src/sandbox/code.js";
import { evaluatorOf } from "../../src/sandbox/evaluator/evaluate.js";
import { narrow, pathsRead } from "../../src/sandbox/paths.js";

/** `<kind>` stands for an expression that is usually of that kind, and sometimes of any. */
const GRAMMAR = {
  number: {
    leaves: `s.n | s.m | s.n | 0 | -0 | 1 | 2 | -1 | 0.1 | 2.5 | -2.5 | 0.49999999999999994 | 1e21 | 1e-7
      | 1e308 | 2147483647 | -2147483648 | 4503599627370497 | 010 | s.list.length | s.text.length | s.rows[0]?.id`,
    forms: `(<number> + <number>) | (<number> - <number>) | (<number> * <number>) | (<number> / <number>)
      | (<number> % <number>) | (- <number>) | Math.round(<number>) | Math.floor(<number>) | Math.ceil(<number>)
      | Math.abs(<number>) | Math.max(<number>, <number>) | Math.min(...<list>) | <list>.length | <text>.length
      | <text>.indexOf(<text>) | <list>.indexOf(<any>) | <list>.findIndex(x => <test>)
      | <list>.reduce((x, y, i) => <number> + i, <number>)`,
  },
  text: {
    leaves: `s.text | s.word | s.text | '' | 'a' | ',' | ' A b ' | '10' | 'İß' | '😀' | '\\ud83d' | '\\u180e\\ufeff\\x85'
      | 'length' | '__proto__' | 'constructor' | 'toJSON' | '4294967295' | '4294967294'`,
    forms: `(<text> + <any>) | (<number> + <text>) | \`a\${<any>}\\n\${<number>}\` | String(<any>) | (typeof <any>)
      | <text>.slice(<number>, <number>) | <text>.slice(<number>) | <text>.trim() | <text>.toLowerCase()
      | <text>.toUpperCase() | <list>.join(<text>) | <list>.join() | <text>[<number>]`,
  },
  test: {
    leaves: "true | false | x | s.any | s.missing",
    forms: `(<any> === <any>) | (<any> !== <any>) | (<any> == <any>) | (<any> != null) | (<number> < <number>)
      | (<number> >= <number>) | (<text> <= <text>) | (<text> > <text>) | (!<any>) | Boolean(<any>)
      | Array.isArray(<any>) | <text>.includes(<text>) | <text>.startsWith(<text>) | <text>.endsWith(<text>)
      | <list>.includes(<any>) | <list>.some(x => <test>) | <list>.every((x, i, all) => all[i] === <any>)`,
  },
  list: {
    leaves: "s.list | s.rows | s.same | s.words | [] | [1, undefined, null, 'a'] | [3, 1, 2]",
    forms: `[<any>, ...<list>] | <list>.map(x => <any>) | <list>.filter(x => <test>) | <list>.flatMap(x => <any>)
      | s.rows.map(({ id: x }, i) => [x, i, <any>]) | <list>.concat(<any>, <list>) | <list>.slice(<number>, <number>)
      | <text>.split(<text>) | Object.keys(<object>) | Object.values(<object>)
      | Object.entries(<object>).map(([x, y]) => [y, <any>]) | s.missing?.map(x => 1).length`,
  },
  object: {
    leaves: "s.object | s.deep | s.deep.inner | ({}) | ({ b: 1, a: undefined }) | ({ b: 1, 2: 2 })",
    forms: `({ a: <any>, [<text>]: <any> }) | ({ ...<object>, [<number>]: <any> }) | ({ x, ...<object>, ...<object> })`,
  },
  any: {
    leaves: `x | s.any | null | undefined | s.missing | s.deep.inner.list.length | s.deep?.none?.a.b | s.any?.length
      | s.deep.inner.text | s.deep['inner'].list[0]`,
    forms: `<number> | <text> | <test> | <list> | <object> | <number> | <text> | <list> | <object> | <unusual>
      | (<any> ?? <any>) | (<any> && <any>) | (<any> || <any>) | (<test> ? <any> : <any>) | <object>[<text>]
      | <object>?.a | <list>[<number>] | <list>.at(<number>) | <list>.find(x => <test>)
      | [0].map(y => { if (<test>) { const x = <number>; return x } else if (<test>) return; let z = <any>; return [z] })`,
  },
  unusual: {
    leaves: `s.object.__proto__ | s.list.constructor.name | s.object.toString.name | s.text.at.length | [, 1]
      | ({ __proto__: s.deep }).inner | ({ get a() { return 1 } }) | ({ toJSON: () => 1 }) | (s.list === s.same)
      | s.huge.length | (s.huge + s.huge).length | s.huge.split('').length | s.huge.includes('ab') | s.huge.slice(-2)
      | s.list.sort() | (s.deep.inner.list.length = 0) | ([s.deep.inner.list.length] = [-1]) | (s.deep.inner.list.push)(1)
      | (delete s.deep.inner.text.length) | s.deep.inner.hasOwnProperty('text') | (s.deep?.none).a | s.words.length++
      | (Object.defineProperty(Object.prototype, 'size', { get() { return Object.keys(this) } }), s.deep.inner.size)`,
    forms: `({ get a() { return <any> } }).a | Object.create(<object>).a | [0].map(y => { const z = x, x = <any>; return z })
      | [0].map(Math => Math.abs(<number>)) | [1].map(undefined => undefined) | [0].map(y => { throw <any> })`,
  },
};

function expression(kind, depth, choose) {
  const { leaves, forms } = GRAMMAR[choose(25) === 0 ? "any" : kind];
  const options = (depth > 0 && choose(5) > 0 ? forms : leaves).split(/\s+\| /);
  const chosen = options[choose(options.length)];
  const next = /^<\w+>$/.test(chosen) ? depth : depth - 1;
  return `(${chosen.replace(/<(\w+)>/g, (_, inner) => expression(inner, next, choose))})`;
}

const programs = fc.infiniteStream(fc.noBias(fc.nat())).map((numbers) => {
  const choose = (count) => numbers.next().value % count;
  return `s => { const x = s.n; return [${expression("any", 1 + choose(3), choose)}] }`;
});

const HUGE = "a".repeat(1_000_000);
const numbers = fc.oneof(
  fc.integer({ min: -3, max: 5 }),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
);
const texts = fc.oneof(
  fc.string(),
  fc.string({ unit: "binary" }),
  fc.constantFrom("a", "a,b", "10"),
);
const keys = fc.constantFrom("a", "b", "1", "length", "__proto__", "constructor", "toJSON", "");
const states = fc
  .record({
    n: numbers,
    m: numbers,
    text: texts,
    word: texts,
    any: fc.jsonValue({ maxDepth: 2 }),
    list: fc.array(fc.oneof(numbers, texts, fc.jsonValue({ maxDepth: 1 })), { maxLength: 4 }),
    words: fc.array(texts, { maxLength: 4 }),
    rows: fc.array(fc.record({ id: numbers }), { maxLength: 3 }),
    object: fc.dictionary(keys, fc.jsonValue({ maxDepth: 1 })),
    deep: fc.record({ inner: fc.record({ list: fc.array(numbers), text: texts }) }),
  })
  .map((state) => ({ ...state, same: state.list }));

/** Throws at the first difference, and gives the share of the programs that the evaluator took. */
export async function compareWithQuickJs(seed, numRuns) {
  let evaluated = 0;
  const property = fc.asyncProperty(programs, states, async (code, small) => {
    const state = code.includes("s.huge") ? { ...small, huge: HUGE } : small;
    const before = JSON.stringify(state);
    const tree = parseCode(code);
    const value = evaluatorOf(tree)?.(state);
    const expected = await runInQuickJs({ code, state });
    const narrowed = await runInQuickJs({ code, state: narrow(state, pathsRead(tree)) });
    expect(JSON.stringify(narrowed)).toBe(JSON.stringify(expected));
    expect(JSON.stringify(state)).toBe(before);
    if (value === undefined) return;
    evaluated++;
    // The first sees -0 and undefined, and the second the order of keys.
    expect({ value }).toEqual(expected);
    expect(JSON.stringify({ value })).toBe(JSON.stringify(expected));
  });
  await fc.assert(property, { seed, numRuns, endOnFailure: true });
  return evaluated / numRuns;
}
