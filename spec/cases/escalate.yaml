- name: it ends the run with the state of its scope, and nothing catches it
  workflow:
    steps:
      - node: map
        label: each
        items: [fine, odd]
        itemErrorsAs: errors
        failedAs: problem
        result: "{item}"
        body: { node: escalate, label: handoff, when: item == "odd", kind: review, reason: "Look at {item}." }
      - { node: code, label: after, code: "s => 1" }
  expect:
    escalation:
      address: each[1]/handoff
      label: handoff
      kind: review
      reason: Look at odd.
      state: { item: odd, item_index: 1 }
    skipped: [after]
