version: 1
name: support
description: Sends a customer's message to a team, and drafts the reply.
input:
  type: object
  required: [text]
  properties:
    text: { type: string }
steps:
  - node: judge
    label: triage
    state: [text]
    out:
      type: object
      properties:
        team:
          type: string
          enum: [billing, delivery, account]
          description: Which team should answer this message?
  - node: agent
    label: reply
    instructions: Write a short reply. Apologise, and say which team will be in touch.
    state: { text: "{text}", team: "{triage.team}" }
result: { team: "{triage.team}", reply: "{reply}" }
