# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: tournament
description: Agents try one task in different ways, and a judge compares pairs until one entry is left.

input:
  type: object
  required: [task, approaches]
  properties:
    task: { type: string }
    approaches: { type: array, minItems: 2, maxItems: 8, items: { type: string } }
steps:
  - node: map
    label: entries
    items: "{approaches}"
    itemAs: approach
    body:
      node: agent
      label: contestant
      instructions: Do the task, taking the approach given. Reply with the finished work alone.
      state: [task, approach]

  - node: loop
    label: rounds
    maxIters: 3
    until: entries.length == 1
    body:
      # With an odd number, the last entry sits the round out and is paired first in the next.
      - node: code
        label: draw
        code: |
          ({ entries }) => ({
            pairs: entries.flatMap((entry, i) => (i % 2 === 1 ? [[entries[i - 1], entry]] : [])),
            byes: entries.length % 2 === 1 ? entries.slice(-1) : [],
          })
      - node: map
        label: winners
        items: "{pairs}"
        itemAs: pair
        maxItems: 4
        result: "{match.item}"
        body:
          node: pick
          label: match
          instructions: Which entry does the task better? Length and order count for nothing.
          state: [task]
          items: "{pair}"
          describe: "{item}"
      - node: code
        label: advance
        code: "({ byes, winners }) => ({ entries: [...byes, ...winners] })"
result: "{entries.0}"
