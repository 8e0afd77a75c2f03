version: 1
name: code
input:
  type: object
  required: [order]
  properties:
    order:
      type: object
      required: [lines]
      properties:
        lines:
          type: array
          items: { type: object, required: [price], properties: { price: { type: number } } }
steps:
  - node: code
    label: sum
    code: |
      ({ order: { lines, tax }, oder }) => {
        const total = lines.reduce((sum, line) => sum + line.price, 0);
        const cheap = lines.filter((line) => line.prise < 5);
        return { total, cheap };
      }
  - { node: code, label: alias, code: "s => { const o = s.order; return { n: o.line.length + s.totl }; }" }
  - { node: code, label: clock, code: "s => ({ at: Date.now(), id: Math.random(), on: new Date() })" }
  - { node: code, label: outside, code: "s => ({ page: fetch(process.env.URL), sum: total })" }
  - { node: code, label: block, as: block, code: "s => { total: 1 }" }
  - { node: code, label: reserved, code: "s => ({ a$b: 1 })" }
  - { node: code, label: broken, as: broken, code: "s => ({ a: })" }
  - { node: code, label: waits, as: waits, code: "async s => 1" }
  - { node: tool, label: use, tool: t, args: ["{total}", "{sum}", "{cheep}"] }
