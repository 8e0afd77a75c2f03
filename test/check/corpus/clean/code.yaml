version: 1
name: code
input:
  type: object
  required: [rows, __proto__, 返金]
  properties:
    rows: { type: array, items: { type: object } }
    __proto__: { type: string }
    返金: { type: object, required: [a], properties: { a: { type: number } } }
    maybe: { type: object, properties: { deep: { type: string } } }
steps:
  - { node: code, label: shadow, code: "s => ({ names: s.rows.map((s) => s.name), n: s.rows.length })" }
  - { node: code, label: count, code: "s => s.names.length + 1" }
  - { node: code, label: guarded, code: "s => { if (!s.maybe) return { size: 0 }; return { size: s.maybe.deep.length }; }" }
  - { node: code, label: dates, as: dates, code: "s => [new Date(0), Date.parse('2020'), typeof process, structuredClone(s.rows)]" }
  - { node: code, label: changes, as: changed, code: "s => { const r = s.返金; r.b = 1; return { r, b: r.b }; }" }
  - node: code
    label: declarations
    code: |
      function (state) {
        class Box { constructor(value) { this.value = value; } }
        function twice(n) { return n * 2; }
        for (const [index, { anything = 1 }] of state.rows.entries()) var last = index + anything;
        try { JSON.parse(""); } catch ({ message }) { last = message; }
        return { boxed: new Box(twice(state.count)).value, last };
      }
  - { node: tool, label: use, tool: t, args: ["{size}", "{boxed}", "{changed.r.b}", "{__proto__}", "{返金.a}"] }
  - { node: code, label: dynamic, code: "s => Object.fromEntries(s.names.map((name) => [name, 1]))" }
  - { node: tool, label: anything, tool: t, args: "{could.be.anything}" }
