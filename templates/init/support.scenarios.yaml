# yaml-language-server: $schema=../../schemas/scenarios.schema.json
# `docket test` runs the real workflow against these replies. No model is called.
workflow: support.yaml
rules:
  # Every scenario is held to this, and `docket explore support.yaml` searches for a run that breaks it.
  - { name: No rude reply is sent, atEnd: complete, assert: tone.polite }
scenarios:
  - name: A refund
    input: { text: The kettle arrived broken. I want my money back. }
    replies:
      triage: { value: refund }
      reply: { value: We are sorry about the kettle. We have your refund request. }
      tone: { value: { polite: true } }
    expect:
      output: We are sorry about the kettle. We have your refund request.

  - name: A rude draft is rewritten
    extends: A refund
    replies:
      reply: [{ value: You must have dropped it. }, { value: We have your refund request. }]
      tone: [{ value: { polite: false } }, { value: { polite: true } }]
    expect:
      output: We have your refund request.
      usage: { agentSessions: 1, reviews: 2 }

  - name: Anything else goes to a person
    input: { text: Do you ship to Norway? }
    replies:
      triage: { value: other }
    expect:
      status: escalated
      skipped: [reply]
