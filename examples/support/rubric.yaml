version: 1
name: rubric
description: Grades one run of the support workflow.
steps:
  - node: judge
    label: tone
    state: { message: "{input.text}", reply: "{output.reply?}" }
    out:
      type: object
      properties:
        polite: { type: boolean, description: Does the reply acknowledge the customer's trouble? }
  - node: code
    label: checks
    code: |
      (s) => ({ namesTeam: s.status === "complete" && s.output.reply.includes(s.output.team) })
result: { polite: "{tone.polite}", namesTeam: "{namesTeam}" }
