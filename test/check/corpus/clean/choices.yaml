version: 1
name: choices
description: A test against several values of an enum tells a later router which are left.
schemas:
  Sorted: { type: object, required: [kind], properties: { kind: { enum: [bug, idea, spam, unsure] } } }
steps:
  - node: agent
    label: sorted
    instructions: Go.
    state: {}
    out: Sorted
    verify:
      checks:
        - assert: sorted.kind == "bug" || sorted.kind == "idea" || sorted.kind == "spam"
          feedback: Decide.
  - { node: escalate, label: stop, when: '["spam"].includes(sorted.kind)', reason: Spam. }
  - node: router
    label: route
    value: "{sorted.kind}"
    branches:
      bug: { body: { node: tool, label: file, tool: t } }
      idea: { body: { node: tool, label: note, tool: t } }
  - node: code
    label: stamp
    code: "s => { Object.assign(s.sorted, { seen: true }); return s.sorted.seen; }"
