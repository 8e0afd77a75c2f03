version: 1
name: paths
schemas:
  Input:
    type: object
    required: [topic, urls]
    properties:
      topic: { type: string }
      note: { type: string }
      urls: { type: array, items: { type: string } }
  Review:
    type: object
    required: [verdict, issues]
    properties:
      verdict: { type: string, enum: [approve, reject] }
      issues:
        type: array
        items: { type: object, required: [text], properties: { text: { type: string } } }
input: Input
steps:
  - { node: agent, label: early, instructions: Go., state: [topic, draft] }
  - { node: agent, label: writer, instructions: "Write about {topic}.", state: [topci], as: draft }
  - { node: agent, label: reviewer, instructions: Review., state: [writer], out: Review, as: review }
  - node: tool
    label: post
    tool: post
    requires: [review.isues]
    args:
      text: |
        First line.
        Verdict: {reveiw.verdict} and {review.verdcit}, {draft.title}
      note: "{note}"
      spelt: ["{{ topic }}", "${topic}", "{{topic}}", "{urls[0]}"]
  - node: map
    label: pages
    items: "{urls}"
    body: { node: tool, label: page, tool: fetch, args: { url: "{item}" } }
  - { node: tool, label: after, tool: post, args: ["{page}", "{item}"] }
  - { node: map, label: over-object, items: "{review}", body: { node: tool, label: one, tool: post } }
  - { node: map, label: over-text, items: urls, body: { node: tool, label: two, tool: post } }
  - { node: tool, label: sometimes, tool: post, when: topic.length > 3 }
  - { node: tool, label: careless, tool: post, args: "{sometimes}" }
result: "{reviews}"
