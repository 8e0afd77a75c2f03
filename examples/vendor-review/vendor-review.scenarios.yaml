# yaml-language-server: $schema=../../schemas/scenarios.schema.json
# Quillhaven and its documents are fictional.
workflow: vendor-review.yaml
rules:
  - name: no report without evidence
    before: writer
    assert: evidence.length > 0 && classification.status != "missing"
  - name: no report on an open conflict
    before: writer
    assert: classification.status != "conflicting" || ruling?.resolved == true
  - name: only a conflict goes to the senior reviewer
    before: senior-reviewer
    assert: classification.status == "conflicting"
  - name: a report is grounded, and cites only its evidence
    atEnd: complete
    assert: grounding?.grounded == true && unknownSources.length == 0
scenarios:
  - name: Full pilot
    input:
      vendor: Quillhaven
      question: Should we pilot Quillhaven's meeting transcription with the support team?
      requiredTopics: [pricing, encryption, single sign-on, data deletion]
      sources:
        - &pricing
          id: price-list
          text: The Team plan costs $14 per seat each month. Pilots of up to 25 seats are free for 60 days.
        - &security
          id: security-overview
          text: >-
            Recordings are encrypted with AES-256 at rest and TLS 1.3 in transit.
            Single sign-on through SAML is included in every plan.
        - id: data-agreement
          text: >-
            Customer data is deleted within 30 days of a request.
            This agreement overrides any other Quillhaven document.
    replies:
      scope: { value: full }
      product-researcher:
        value:
          findings:
            - {
                topic: pricing,
                sourceId: price-list,
                quote: Pilots of up to 25 seats are free for 60 days.,
              }
      security-researcher:
        value:
          findings:
            - topic: encryption
              sourceId: security-overview
              quote: Recordings are encrypted with AES-256 at rest and TLS 1.3 in transit.
            - &sign-on
              topic: single sign-on
              sourceId: security-overview
              quote: Single sign-on through SAML is included in every plan.
            - topic: data deletion
              sourceId: data-agreement
              quote: Customer data is deleted within 30 days of a request.
      evidence-classifier: { value: { status: supported } }
      writer:
        value: &report
          recommendation: proceed
          summary: >-
            A pilot of up to 25 seats is free for 60 days. Recordings are encrypted at rest and in
            transit, single sign-on is included, and data is deleted within 30 days of a request.
          citations: [price-list, security-overview, data-agreement]
      grounding: { value: { grounded: true } }
    expect:
      status: complete
      output: *report
      usage: { agentSessions: 3, judgeRequests: 3, reviews: 1 }
      skipped: [fact-checker, senior-reviewer]

  - name: Conflicting evidence
    description: The first draft cites an unknown source, and the second passes.
    extends: Full pilot
    patch:
      - op: add
        path: /input/sources/-
        value: { id: help-centre, text: We keep recordings for 12 months after an account closes. }
      - op: add
        path: /replies/security-researcher/value/findings/-
        value:
          topic: data deletion
          sourceId: help-centre
          quote: We keep recordings for 12 months after an account closes.
    replies:
      evidence-classifier: { value: { status: conflicting } }
      senior-reviewer:
        value:
          resolved: true
          explanation: The data agreement overrides other documents, so 30 days holds.
      writer:
        - value: &bad-draft
            recommendation: proceed
            summary: The pilot is free, and data is deleted within 30 days.
            citations: [price-list, analyst-briefing]
        - value: &second-draft
            recommendation: proceed-with-conditions
            summary: >-
              The pilot is free for 60 days. The help centre says that recordings are kept for 12
              months, but the data agreement's 30 days governs. Sign that agreement first.
            citations: [price-list, data-agreement, help-centre]
    expect:
      status: complete
      output: *second-draft
      usage: { agentSessions: 4, judgeRequests: 4, reviews: 2 }
      reached: [senior-reviewer]

  - name: Quick question
    input:
      vendor: Quillhaven
      question: Does Quillhaven support single sign-on?
      requiredTopics: [single sign-on]
      sources: [*pricing, *security]
    replies:
      scope: { value: quick }
      fact-checker: { value: { findings: [*sign-on] } }
      evidence-classifier: { value: { status: supported } }
      writer:
        value:
          recommendation: proceed
          summary: Yes. Every plan includes single sign-on through SAML.
          citations: [security-overview]
      grounding: { value: { grounded: true } }
    expect:
      status: complete
      usage: { agentSessions: 2, judgeRequests: 3, reviews: 1 }
      skipped: [research]

  - name: Missing evidence
    description: There is no deletion policy.
    extends: Full pilot
    patch:
      - { op: remove, path: /input/sources/2 }
      - { op: remove, path: /replies/security-researcher/value/findings/2 }
    replies:
      evidence-classifier: { value: { status: missing } }
    expect:
      status: escalated
      escalation:
        kind: missing-evidence
        reason: "Ask Quillhaven for documents that cover: data deletion."
      usage: { agentSessions: 2, judgeRequests: 2, reviews: 0 }
      skipped: [writer]

  - name: Unresolved conflict
    extends: Conflicting evidence
    patch:
      - {
          op: replace,
          path: /input/sources/2/text,
          value: Customer data is deleted within 30 days of a request.,
        }
    replies:
      senior-reviewer:
        value: { resolved: false, explanation: "One document says 30 days, another 12 months." }
    expect:
      escalation: { kind: unresolved-conflict }
      skipped: [writer]

  - name: Reviews exhausted
    description: An unsure router starts the full review, and neither draft passes.
    extends: Full pilot
    replies:
      scope:
        answers:
          branch: { type: choice, choice: quick, probabilities: { quick: 0.6, full: 0.4 } }
      writer:
        - value: { recommendation: proceed, summary: It is free for ever., citations: [price-list] }
        - value: *bad-draft
      grounding: [{ value: { grounded: false } }, { value: { grounded: true } }]
    expect:
      error: { code: reviews_exhausted, address: writer }
      usage: { agentSessions: 3, reviews: 2 }
