# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: vendor-review
description: Answers a question about a vendor from its own documents, or says what to ask it for.

schemas:
  Request:
    type: object
    required: [vendor, question, requiredTopics, sources]
    properties:
      vendor: { type: string }
      question: { type: string }
      requiredTopics: { type: array, minItems: 1, items: { type: string } }
      sources:
        type: array
        items:
          type: object
          required: [id, text]
          properties: { id: { type: string }, text: { type: string } }
  Findings:
    type: object
    required: [findings]
    properties:
      findings:
        type: array
        maxItems: 12
        items:
          type: object
          required: [topic, sourceId, quote]
          properties:
            topic: { type: string, description: "One of the required topics, spelt as given." }
            sourceId: { type: string }
            quote: { type: string, minLength: 1, description: "The source's exact words." }
  Classification:
    type: object
    properties:
      status:
        type: string
        enum: [supported, conflicting, missing]
        description: >-
          How well does the evidence cover the required topics? Each required topic needs at least
          one cited quotation that addresses it. Missing outranks conflicting: if one topic has no
          evidence and another has a conflict, the answer is missing.
        criteria:
          supported: Every required topic has cited evidence, and no two quotations disagree.
          conflicting: Every required topic has cited evidence, but quotations on one disagree.
          missing: At least one required topic has no cited evidence that addresses it.
  Ruling:
    type: object
    required: [resolved, explanation]
    properties:
      resolved: { type: boolean, description: Whether the sources themselves settle the conflict. }
      explanation:
        { type: string, description: "Which source governs and why, or what is unclear." }
  Report:
    type: object
    required: [recommendation, summary, citations]
    properties:
      recommendation: { type: string, enum: [proceed, proceed-with-conditions, decline] }
      summary: { type: string }
      citations: { type: array, minItems: 1, items: { type: string, description: A source id. } }
  Grounded:
    type: object
    properties:
      grounded:
        type: boolean
        description: Does every claim in the report follow from the evidence and the ruling?

input: Request
steps:
  - node: router
    label: scope
    state: [question]
    instructions: How much research does this question about a vendor need?
    unsure: { below: 0.5, branch: full }
    branches:
      quick:
        criteria: A narrow question about one fact.
        body:
          - node: agent
            label: fact-checker
            instructions: Find the passages that answer the question. Quote them exactly.
            state: [question, requiredTopics, sources]
            out: Findings
            as: facts
          - node: code
            label: take-facts
            code: "s => ({ findings: s.facts.findings })"
      full:
        criteria: A decision, such as whether to buy or pilot the product.
        body:
          - node: parallel
            label: research
            branches:
              - node: agent
                label: product-researcher
                instructions: >-
                  Find what the sources say on the required topics that concern the product: its
                  features, price and support. Quote exactly, and report nothing that is not there.
                state: [vendor, requiredTopics, sources]
                out: Findings
                as: product
              - node: agent
                label: security-researcher
                instructions: >-
                  Find what the sources say on the required topics that concern security and data.
                  Quote exactly, and give both passages where two disagree.
                state: [vendor, requiredTopics, sources]
                out: Findings
                as: security
          - node: code
            label: join-findings
            code: "s => ({ findings: [...s.product.findings, ...s.security.findings] })"

  # A finding is evidence only if its quotation really is in the source that it names.
  - node: code
    label: keep-quoted
    code: |
      ({ findings, sources }) => ({
        evidence: findings.filter(({ sourceId, quote }) =>
          sources.some(({ id, text }) => id === sourceId && text.includes(quote))),
      })

  - node: judge
    label: evidence-classifier
    state: [requiredTopics, evidence]
    out: Classification
    as: classification

  - node: code
    label: gate
    as: gate
    code: |
      ({ classification, requiredTopics, evidence }) => {
        const uncited = requiredTopics.filter((topic) => !evidence.some((e) => e.topic === topic));
        // A topic that nothing cites is missing, whatever the judge said.
        const status = uncited.length > 0 ? "missing" : classification.status;
        return {
          missing: status === "missing",
          needsSenior: status === "conflicting",
          askFor: (uncited.length > 0 ? uncited : requiredTopics).join(", "),
        };
      }

  - node: escalate
    label: ask-for-documents
    when: gate.missing
    kind: missing-evidence
    reason: "Ask {vendor} for documents that cover: {gate.askFor}."

  - node: group
    label: conflict
    when: gate.needsSenior
    body:
      - node: agent
        label: senior-reviewer
        instructions: >-
          The evidence conflicts. Decide whether the sources themselves say which statement
          governs. If they do not, say that it is unresolved. Do not guess.
        state: [evidence, sources]
        out: Ruling
        as: ruling
      - node: escalate
        label: ask-for-clarification
        when: "!ruling.resolved"
        kind: unresolved-conflict
        reason: "Ask {vendor} to confirm in writing which statement holds. {ruling.explanation}"

  - node: agent
    label: writer
    instructions: >-
      Answer the question in a short report, using only the evidence and the ruling if there is
      one. Cite the ids of the sources that you rely on.
    state: [vendor, question, evidence, ruling?]
    out: Report
    as: report
    verify:
      maxReviews: 2
      checks:
        - { node: judge, label: grounding, state: [report, evidence, ruling?], out: Grounded }
        - node: code
          label: check-citations
          code: |
            ({ report, evidence }) => ({
              unknownSources: report.citations.filter((id) => !evidence.some((e) => e.sourceId === id)),
            })
        - assert: unknownSources.length == 0
          feedback: "Cite only sources in the evidence. These are not: {unknownSources}"

result: "{report}"
output: Report
