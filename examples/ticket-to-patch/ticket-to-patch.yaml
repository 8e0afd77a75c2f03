# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: ticket-to-patch
description: Makes the change that a ticket asks for, in steps that are each tested and reviewed.
agents: agents

schemas:
  Request:
    type: object
    required: [ticket]
    properties:
      ticket: { type: string, minLength: 1 }
  Plan:
    type: object
    required: [steps]
    properties:
      steps:
        type: array
        minItems: 1
        maxItems: 4
        items:
          type: object
          required: [change, doneWhen]
          properties:
            change: { type: string, description: "What to change, and in which files." }
            doneWhen: { type: string, description: What a reviewer can check once it is done. }
  Change:
    type: object
    required: [summary, files]
    properties:
      summary: { type: string }
      files: { type: array, items: { type: string }, description: Every file that you changed. }
  Review:
    type: object
    required: [comments, verdict]
    properties:
      comments: { type: string, description: "What is wrong and where, or else what you checked." }
      verdict: { type: string, enum: [approve, fix-code, fix-plan] }

input: Request
steps:
  - node: agent
    label: explorer
    agent: explorer
    state: [ticket]
    as: survey

  - node: verify
    label: delivery
    feedbackAs: planFeedback
    onExhausted: escalate
    body:
      - node: agent
        label: planner
        agent: planner
        state: { ticket: "{ticket}", survey: "{survey}", objections: "{planFeedback.reasons?}" }
        out: Plan
        as: plan

      # One step at a time, because they all edit one folder.
      - node: map
        label: changes
        items: "{plan.steps}"
        itemAs: step
        concurrency: 1
        result: "{change}"
        body:
          node: verify
          label: attempt
          maxReviews: 3
          onExhausted: escalate
          body:
            node: agent
            label: coder
            agent: coder
            state: { ticket: "{ticket}", step: "{step}", objections: "{feedback.reasons?}" }
            out: Change
            as: change
          checks:
            - { node: tool, label: tests, tool: test }
            # The reviewer sees failed tests too, since the fault may lie in the step.
            - node: agent
              label: reviewer
              agent: reviewer
              state: [ticket, step, change, tests]
              out: Review
              as: review
            - assert: review.verdict != "fix-plan"
              returnTo: delivery
              feedback: 'The step "{step.change}" is at fault. {review.comments}'
            - assert: tests.exitCode == 0
              feedback: |
                The tests fail. {review.comments}
                {tests.stdout}{tests.stderr}
            - assert: review.verdict == "approve"
              feedback: "{review.comments}"
    checks:
      - node: agent
        label: final-reviewer
        agent: reviewer
        instructions: >-
          Every step has now passed its tests and its review. Check the code against the whole
          ticket, and answer fix-plan if something that it asks for is still missing.
        state: [ticket, changes]
        out: Review
        as: finalReview
      - assert: finalReview.verdict == "approve"
        feedback: "Every step is done, but the ticket is not. {finalReview.comments}"

result: { changes: "{changes}", review: "{finalReview.comments}" }
