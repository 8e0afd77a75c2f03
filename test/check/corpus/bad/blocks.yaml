version: 1
name: blocks
schemas:
  Count: { type: object, required: [n], properties: { n: { type: number } } }
input: { type: object, required: [topic], properties: { topic: { type: string } } }
budget: { agentSessions: 1 }
steps:
  - node: parallel
    label: both
    branches:
      - { node: agent, label: left, instructions: Go., state: [topic], as: notes }
      - { node: agent, label: right, instructions: Go., state: [topic], as: notes }
      - { node: tool, label: first, tool: t }
      - { node: tool, label: second, tool: t, args: "{first}" }
  - node: router
    label: route
    state: [topic]
    instructions: Which?
    branches:
      a: { body: { node: tool, label: in-a, tool: t } }
      b: { body: { node: tool, label: in-b, tool: t, args: "{in-a}" } }
  - { node: tool, label: joined, tool: t, args: ["{in-b}", "{route.taken}"] }
  - node: loop
    label: rounds
    maxIters: 3
    indexAs: round
    until: count.m > 2
    body:
      - { node: tool, label: peek, tool: t, args: "{count.n}" }
      - { node: tool, label: count, tool: t, out: Count }
  - node: verify
    label: deaf
    body: { node: agent, label: draft, instructions: Go., state: [topic, round] }
    checks: [{ assert: draft.length > 3, feedback: Longer. }]
  - node: verify
    label: eager
    body: { node: agent, label: redraft, instructions: Go., state: [feedback.reasons, feedback.previous.redarft?] }
    checks: [{ assert: redraft.length > 3, feedback: Longer. }]
  - { node: tool, label: risky, tool: t, out: Count, failedAs: error }
  - { node: tool, label: trusting, tool: t, args: ["{risky.n}", "{feedback}"] }
  - node: workflow
    label: typed-child
    input: { m: 1 }
    workflow: { version: 1, name: typed, schemas: { I: { type: object, required: [n], properties: { n: { type: number } } } }, input: I, steps: [], budget: { toolCalls: 1 } }
  - node: workflow
    label: untyped-child
    input: [topic]
    workflow: { version: 1, name: untyped, steps: { node: tool, label: inner, tool: t, args: "{topics}" } }
result: { n: "{topic}" }
output: Count
