version: 1
name: rules
schemas:
  Self: { $ref: "#/schemas/Self" }
  Typo: { type: strng }
  Parts:
    type: object
    requird: [a]
    properties:
      a: { type: string, pattern: "(" }
      b: { $ref: "https://example.com/b.json" }
      c: { $ref: "#/definitions/Typo" }
      d: { enum: [] }
  Nullable: { nullable: yes }
  Questions:
    type: object
    properties:
      good: { type: boolean, description: Is it good? }
      kind: { enum: [a, b], description: Which kind? }
  NoQuestions: { type: object, properties: { why: { type: string } } }
input: { type: object, properties: { a$b: {} }, additionalProperties: true }
steps:
  - { node: judge, label: a, state: {}, out: Question }
  - { node: judge, label: a, state: {}, out: NoQuestions, threshold: 0.9 }
  - { node: sift, label: b, items: [], out: Questions, keep: { question: god } }
  - { node: sift, label: c, items: [], out: Questions, keep: { question: kind } }
  - { node: router, label: d, branches: { x: { body: [] } } }
  - { node: router, label: e, value: "{v}", state: {}, otherwise: othre, branches: { other: { body: [] } } }
  - { node: agent, label: f, state: {} }
  - { node: agent, label: g, state: {}, agent: ghost, delegates: [ghost] }
  - { node: agent, label: h, state: {}, instructions: Go., tools: [task], as: same, failedAs: same }
  - { node: map, label: i, items: [], body: { node: tool, label: j, tool: t, when: v == 1 } }
  - node: verify
    label: k
    maxReviews: 1
    body: []
    checks:
      - { node: tool, label: l, tool: t, failedAs: error }
      - { assert: "true", feedback: No., returnTo: i }
