version: 1
name: first-guesses
input: { type: object, properties: { title: { type: string } }, required: [title] }
steps:
  - node: judge
    label: policy
    state: [title]
    out: { type: object, properties: { fine: { type: boolean, description: Is it allowed? } } }
  - { node: escalate, label: unsure, when: policy.confidence < 0.6, reason: Not sure. }
  - { node: escalate, label: both, when: policy.fine and title == "", reason: Empty. }
  - { node: escalate, label: either, when: (policy.fine OR title == "and"), reason: Either. }
  - { node: escalate, label: neither, when: not policy.fine, reason: Refused. }
  - { node: ask, label: owner, question: Whose is it?, out: string }
  - { node: ask, label: proof, question: Any proof?, out: { type: object, properties: { scan: File, note: string } } }
  - { node: script, label: rows, with: python, state: [title], source: "print([])" }
  - { node: map, label: each, items: "{rows}", body: { node: code, label: one, code: s => 1 } }
  - node: judge
    label: tone
    instructions: Is it polite?
    state: [title]
    out: { type: object, properties: { polite: { type: boolean, description: Is it polite? } } }
