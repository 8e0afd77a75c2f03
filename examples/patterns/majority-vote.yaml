# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: majority-vote
description: Three sceptics each try to refute a claim, and it stands if most of them cannot.

input:
  type: object
  required: [claim, evidence]
  properties: { claim: { type: string }, evidence: { type: string } }
steps:
  # No sceptic sees another's vote, and each has its own line of attack.
  - node: map
    label: votes
    items:
      - Check the figures and the arithmetic.
      - Look for another explanation of the same evidence.
      - Check whether the claim goes further than the evidence does.
    itemAs: approach
    itemErrorsAs: failures
    body:
      node: agent
      label: sceptic
      instructions: >-
        Try to refute the claim from the evidence, starting with the approach given. Make your best
        argument, then say honestly whether it succeeds. A claim that the evidence does not
        establish counts as refuted.
      state: [claim, evidence, approach]
      out:
        type: object
        required: [argument, refuted]
        properties: { argument: { type: string }, refuted: { type: boolean } }

  # A sceptic that failed has a null vote, which is no vote in favour.
  - node: code
    label: stands
    code: "({ votes }) => votes.filter((vote) => vote?.refuted === false).length > votes.length / 2"
result: { stands: "{stands}", votes: "{votes}", failures: "{failures}" }
