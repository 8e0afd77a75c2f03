# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: generate-and-filter
description: An agent writes many candidates, code drops the repeats, and a judge keeps the good ones.

input:
  type: object
  required: [brief]
  properties: { brief: { type: string } }
steps:
  - node: agent
    label: ideas
    instructions: >-
      Write 12 candidates for the brief, as unlike each other as you can make them. Someone else
      will choose among them, so take risks.
    state: [brief]
    out: { type: array, maxItems: 20, items: { type: string } }

  - node: code
    label: distinct
    code: |
      ({ ideas }) => [...new Map(ideas.map((idea) => [idea.trim().toLowerCase(), idea])).values()]

  - node: sift
    label: screen
    items: "{distinct}"
    maxItems: 20
    state: [brief]
    out:
      type: object
      properties:
        fits: { type: boolean, description: Does this candidate meet every demand of the brief? }
    keep: { question: fits, atLeast: 0.7 }
result: "{screen.items}"
