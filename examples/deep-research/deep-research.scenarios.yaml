# yaml-language-server: $schema=../../schemas/scenarios.schema.json
workflow: deep-research.yaml
rules:
  - { name: no research without approval, before: research, assert: approval.approved }
  - { name: no report with an untraced claim, before: save-report, assert: untraced.length == 0 }
  - { name: the report is saved once, once: save-report }
  - name: every topic is researched
    before: writer
    assert: summaries.length == plan.topics.length
scenarios:
  - name: Waits for answers
    input: { question: Should Fernwick Transit buy electric buses? }
    replies:
      clarifier: { value: { questions: [For which lines?, By when?] } }
    expect:
      questions:
        - { address: "clarify[0]/answer", question: For which lines? }
        - { address: "clarify[1]/answer", question: By when? }
      skipped: [planner]

  - name: Waits for approval
    extends: Waits for answers
    replies:
      answer: [{ value: All three. }, { value: Next year. }]
      planner:
        value:
          goal: Decide which lines can go electric next year.
          topics: [How far do the buses go in winter?, How many can the depot charge?]
      tool:write: { value: Written. }
    expect:
      questions: [{ label: approval }]
      state:
        clarifications:
          - { question: For which lines?, answer: All three. }
          - { question: By when?, answer: Next year. }
      skipped: [researcher]

  - name: A checked report
    extends: Waits for approval
    replies:
      approval: &approve { value: { approved: true } }
      research[0]/researcher:
        - toolCalls: [{ name: write, args: { path: notes/topic-0.md, content: 170 km in January. } }]
        - value: Range falls to 170 km in January.
      research[1]/researcher:
        - toolCalls: [{ name: write, args: { path: notes/topic-1.md, content: Six overnight. } }]
        - value: The depot can charge six buses.
      filed: [{ value: notes/topic-0.md }, { value: notes/topic-1.md }]
      writer: &draft { value: Winter range is 170 km (sources/pilot-report.md). }
      fact-checker: &traced
        value: &claims
          - claim: Winter range is 170 km.
            source: sources/pilot-report.md
            quote: In January it fell to 170 km
            supported: true
      source: { value: "In January it fell to 170 km, mostly because of cabin heating." }
    expect:
      output: { report: report.md, claims: *claims }
      usage: { agentSessions: 6 }

  - name: The plan is revised
    extends: A checked report
    replies:
      approval: [{ value: { approved: false, changes: Cover the cost too. } }, *approve]
    expect:
      # One more turn, in the planner's own session.
      usage: { agentSessions: 6, agentTurns: 9 }

  - name: The plan is never approved
    extends: Waits for approval
    replies:
      approval: { value: { approved: false } }
    expect:
      escalation: { kind: reviews_exhausted, label: planning }
      skipped: [researcher]

  - name: A researcher files no notes
    extends: A checked report
    replies:
      research[0]/researcher: { value: Range falls to 170 km in January. }
      filed: { value: No file matches. }
    expect:
      error: { code: reviews_exhausted, address: "research[0]/researcher" }
      skipped: [writer]

  - name: An unsupported claim is corrected
    extends: A checked report
    replies:
      writer: [{ value: Winter range is 320 km. }, *draft]
      fact-checker:
        - value: [{ claim: Winter range is 320 km., source: "", quote: "", supported: false }]
        - *traced
    expect:
      state: { draft: Winter range is 170 km (sources/pilot-report.md). }

  - name: The fact checker invents a quotation
    extends: A checked report
    replies:
      source: { value: Two battery buses ran on the Harbour line for twelve months. }
    expect:
      escalation: { kind: reviews_exhausted, label: writer }
      skipped: [save-report]

  - name: The fact checker cites the notes
    extends: A checked report
    patch:
      - { op: replace, path: /replies/fact-checker/value/0/source, value: notes/topic-0.md }
    expect:
      escalation: { kind: reviews_exhausted, label: writer }

  - name: The budget runs out
    extends: A checked report
    budget: { agentTurns: 6 }
    expect:
      error: { code: budget_exhausted }
      skipped: [fact-checker]
