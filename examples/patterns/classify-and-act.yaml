# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: classify-and-act
description: A judge sorts a message, and only the agent for that kind of message runs.

input:
  type: object
  required: [message]
  properties: { message: { type: string } }
steps:
  node: router
  label: kind
  as: kind
  instructions: What does this customer's message need?
  state: [message]
  unsure: { below: 0.5, branch: other }
  branches:
    bug:
      criteria: Something in the product does not work as it should.
      body:
        node: agent
        label: bug-reporter
        instructions: >-
          Turn the message into a bug report: a title, the steps, what was expected and what
          happened. Write "not given" where the customer does not say.
        state: [message]
        as: note
    idea:
      criteria: The customer wants something that the product does not do.
      body:
        node: agent
        label: idea-reporter
        instructions: >-
          Write two sentences for the product team: what the customer asks for, and the problem
          that they are trying to solve.
        state: [message]
        as: note
    other:
      criteria: Anything else, such as billing or a complaint.
      body: { node: escalate, label: hand-over, reason: A person should read this message. }
result: { kind: "{kind.taken}", note: "{note}" }
