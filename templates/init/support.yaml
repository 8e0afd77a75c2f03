# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: support
description: Drafts the reply to a refund request, and hands anything else to a person.

input:
  type: object
  required: [text]
  properties:
    text: { type: string, description: The customer's message. }

steps:
  - node: router
    label: triage
    state: [text]
    instructions: What does the customer want?
    unsure: { below: 0.6, branch: other }
    branches:
      refund:
        criteria: Their money back.
        body:
          node: agent
          label: reply
          instructions: Write a short reply that says their refund request has been received.
          state: [text]
          verify:
            checks:
              - assert: reply.length < 400
                feedback: Keep it under 400 characters.
              - node: judge
                label: tone
                state: [reply]
                out:
                  type: object
                  properties:
                    polite: { type: boolean, description: Is the reply courteous and free of blame? }
      other:
        criteria: Anything else.
        body: { node: escalate, label: handoff, reason: "Not a refund: {text}" }

result: "{reply}"
output: { type: string }
