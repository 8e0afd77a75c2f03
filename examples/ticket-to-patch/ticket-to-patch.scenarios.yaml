# yaml-language-server: $schema=../../schemas/scenarios.schema.json
workflow: ticket-to-patch.yaml
rules:
  - { name: no patch without approval, atEnd: complete, assert: finalReview.verdict == "approve" }
  - name: every step is done
    before: final-reviewer
    assert: changes.length == plan.steps.length
  - { name: the code is surveyed once, once: explorer }
scenarios:
  - name: Approved at once
    input: { ticket: An order of exactly $50.00 should ship free. }
    replies:
      explorer: { value: shipping() in src/basket.js compares with > instead of >=. }
      planner: &plan
        value:
          steps: [{ change: Use >= in shipping()., doneWhen: A test shows that 5000 ships free. }]
      coder:
        - toolCalls:
            - { name: edit, args: { path: src/basket.js, oldText: "> FREE", newText: ">= FREE" } }
        - &done
          value: &change { summary: The threshold now counts., files: [src/basket.js] }
      tool:edit: { value: Edited src/basket.js. }
      tests: &pass { value: { exitCode: 0, stdout: pass 3, stderr: "" } }
      reviewer: &approve { value: { comments: The boundary is tested., verdict: approve } }
      final-reviewer: *approve
    expect:
      output: { changes: [*change], review: The boundary is tested. }
      usage: { agentSessions: 5 }

  - name: Failed tests outweigh an approval
    extends: Approved at once
    replies:
      coder: [*done, *done]
      tests: [{ value: { exitCode: 1, stdout: 5495 !== 5000, stderr: "" } }, *pass]
    expect:
      usage: { reviews: 3 }

  - name: The reviewer sends it back to the coder
    extends: Approved at once
    replies:
      coder: [*done, *done]
      reviewer:
        - &fix-code { value: { comments: No test covers 5000., verdict: fix-code } }
        - *approve
    expect:
      # One coder, who keeps its session, and two reviewers.
      usage: { agentSessions: 6, reviews: 3 }

  - name: The reviewer sends it back to the planner
    extends: Approved at once
    replies:
      planner:
        - value:
            steps:
              - { change: Lower the threshold to 4900., doneWhen: 5000 ships free. }
              - { change: Update the tests., doneWhen: They pass. }
        - *plan
      coder: [*done, *done]
      reviewer:
        - value: { comments: Then $49.50 would ship free too., verdict: fix-plan }
        - *approve
    expect:
      output: { changes: [*change], review: The boundary is tested. }

  - name: The coder never gets it right
    extends: Approved at once
    replies:
      coder: *done
      reviewer: *fix-code
    expect:
      escalation: { kind: reviews_exhausted, label: attempt }
      usage: { reviews: 3 }
      skipped: [final-reviewer]

  - name: No plan settles the ticket
    extends: Approved at once
    replies:
      coder: *done
      final-reviewer: { value: { comments: An empty basket still pays., verdict: fix-plan } }
    expect:
      escalation: { kind: reviews_exhausted, label: delivery }
