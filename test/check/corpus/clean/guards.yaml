version: 1
name: guards
description: Each read of something that may be missing is protected in another way.
schemas:
  Count: { type: object, required: [n], properties: { n: { type: number } } }
  Result:
    oneOf:
      - { type: object, required: [kind, url], properties: { kind: { const: link }, url: { type: string } } }
      - { type: object, required: [kind, text], properties: { kind: { const: note }, text: { type: string } } }
input:
  type: object
  required: [deep, status, price, list]
  properties:
    deep: { type: boolean }
    status: { enum: [open, closed, spam] }
    price: { type: number }
    list: { type: array, items: { $ref: "#/schemas/Count" } }
    note: { type: string }
    extra: { $ref: "#/schemas/Count" }
    limit: { type: integer, default: 3 }
steps:
  - { node: tool, label: a, tool: t, args: ["{note?}", "{limit}", "costs ${price}", '{"bin": {"id": 3}}', '\{other}', "{list.length}"] }
  - { node: tool, label: b, tool: t, when: note != null, args: "{note}" }
  - { node: tool, label: c, tool: t, when: "(extra?.n ?? 0) > 1 || (extra != null && extra.n < 0)" }
  - { node: tool, label: first, tool: t, when: deep, out: Count }
  - { node: tool, label: same-test, tool: t, when: deep && price > 1, args: "{first.n}" }
  - { node: tool, label: if, tool: t, when: price > 5, as: either }
  - { node: tool, label: else, tool: t, when: price <= 5, as: either }
  - { node: tool, label: d, tool: t, args: "{either}" }
  - { node: tool, label: risky, tool: t, out: Count, failedAs: error }
  - { node: tool, label: on-success, tool: t, when: "!error", args: "{risky.n}" }
  - { node: tool, label: on-failure, tool: t, when: error != null, args: "{error.message}" }
  - { node: tool, label: on-null, tool: t, when: risky == null, args: "{error.code}" }
  - { node: escalate, label: give-up, when: error != null, reason: "{error.message}" }
  - { node: escalate, label: junk, when: status == "spam", reason: "{risky.n}" }
  - node: router
    label: route
    as: route
    value: "{status}"
    branches:
      open: { body: { node: tool, label: opened, tool: t, args: "{route.taken}" } }
      closed: { body: [] }
  - { node: tool, label: e, tool: t, when: route.taken == "open", args: "{opened}" }
  - { node: tool, label: f, tool: t, when: status == "open", args: "{opened}" }
  - { node: tool, label: needless, tool: t, when: status != "spam" }
  - { node: tool, label: found, tool: t, out: Result }
  - { node: tool, label: g, tool: t, when: found.kind == "link", args: "{found.url}" }
  - { node: pick, label: best, items: "{list}", describe: "{item_index}: {item.n}", instructions: Which?, allowNone: true }
  - { node: tool, label: h, tool: t, when: "!best.none", args: ["{best.item.n}", "{best$answers.confidence.pick}"] }
  - { node: tool, label: i, tool: t, requires: [extra], args: "{extra.n}" }
