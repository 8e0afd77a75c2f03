version: 1
name: triage
description: Sends a shop's messages to the right team.
input:
  type: object
  required: [text]
  properties:
    text: { type: string }
steps:
  node: judge
  label: triage
  state: [text]
  out:
    type: object
    properties:
      team:
        type: string
        enum: [billing, delivery, account]
        description: Which team should answer this message?
result: "{triage.team}"
