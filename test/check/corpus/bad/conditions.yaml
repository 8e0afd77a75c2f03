version: 1
name: conditions
input:
  type: object
  required: [status, count, tags]
  properties:
    status: { enum: [open, closed] }
    count: { type: integer }
    tags: { type: array, items: { enum: [red, green] } }
steps:
  - { node: tool, label: run-tests, tool: test }
  - { node: tool, label: a, tool: t, when: status == "opne" }
  - { node: tool, label: b, tool: t, when: run-tests == 1 }
  - { node: tool, label: c, tool: t, when: status == open }
  - { node: tool, label: d, tool: t, when: tags > 2 }
  - { node: tool, label: e, tool: t, when: count }
  - { node: tool, label: f, tool: t, when: tags.includes("gren") }
  - { node: tool, label: g, tool: t, when: "['open', 'clsoed'].includes(status)" }
  - { node: tool, label: h, tool: t, when: count = 1 }
  - { node: tool, label: i, tool: t, when: "status.startsWith('o')" }
  - { node: tool, label: j, tool: t, when: tags.lenght > 0 && cuont > 1 }
  - { node: tool, label: k, tool: t, when: count === "3" }
  - { node: tool, label: l, tool: t, when: false }
  - node: router
    label: misspelt
    value: "{status}"
    branches: { open: { body: [] }, clsoed: { body: [] } }
  - { node: router, label: partial, value: "{status}", branches: { open: { body: [] } } }
  - { node: router, label: bare, value: status, branches: { open: { body: [] } } }
  - { node: router, label: number, value: "{count}", branches: { 1: { body: [] } } }
  - { node: escalate, label: stop, reason: Always. }
  - { node: tool, label: dead, tool: t, args: "{whatever}" }
