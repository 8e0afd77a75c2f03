version: 1
name: rounds
schemas:
  Tree:
    type: object
    required: [name, children]
    properties:
      name: { type: string }
      children: { type: array, items: { $ref: "#/schemas/Tree" } }
  Good: { type: object, properties: { good: { type: boolean, description: Is it good? } } }
input: { type: object, required: [tree], properties: { tree: { $ref: "#/schemas/Tree" } } }
steps:
  - { node: code, label: start, code: "() => ({ seen: [], last: null, phase: 'new' })" }
  - node: loop
    label: refine
    as: refined
    indexAs: round
    maxIters: 3
    until: phase == "done" && draft.length > 0
    body:
      - { node: tool, label: compare, tool: t, when: round > 0, args: "{draft}" }
      - { node: agent, label: draft, instructions: 'Answer as {"a": 1}.', state: [tree, draft?, round] }
      - { node: code, label: note, code: "s => ({ ...s, seen: [...s.seen, s.draft], last: { at: s.round }, phase: 'done', tries: (s.tries ?? 0) + 1 })" }
  - node: verify
    label: outer
    feedbackAs: planFeedback
    body:
      - { node: agent, label: plan, instructions: Plan., state: [planFeedback] }
      - node: verify
        label: inner
        body:
          - { node: tool, label: log, tool: t, when: feedback != null, args: "{feedback.previous.work}" }
          - { node: agent, label: work, instructions: Work., state: [plan, feedback.reasons?] }
        checks:
          - { node: judge, label: quality, state: [work], out: Good }
          - { assert: quality$answers.answers.good.noul > 0.9, feedback: "{quality}", returnTo: outer }
    checks: [{ assert: quality.good, feedback: No. }]
  - { node: sift, label: screen, items: "{tree.children}", describe: "{item.name}", out: Good, keep: { question: good } }
  - node: map
    label: names
    items: "{screen.items}"
    itemAs: child
    itemErrorsAs: errors
    body: { node: code, label: name, code: "({ child, child_index }) => child.children.map((c) => c.name).join() + child_index" }
result: ["{last.at}", "{tries}", "{refined.rounds}", "{names}", "{errors.length}", "{screen.values.0.good}", "{work}"]
