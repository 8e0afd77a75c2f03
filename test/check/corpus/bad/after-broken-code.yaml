version: 1
name: after-broken-code
input: { type: object, required: [status], properties: { status: { enum: [open, closed] } } }
steps:
  - { node: code, label: broken, code: "s => ({ total: })" }
  - { node: tool, label: a, tool: t, when: status == "opne", args: ["{total}", "{statsu}"] }
