# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: fan-out-and-synthesize
description: One agent reads each document, and another answers from what they found.

input:
  type: object
  required: [question, documents]
  properties:
    question: { type: string }
    documents: { type: array, minItems: 1, maxItems: 50, items: { type: string } }
steps:
  - node: map
    label: extracts
    items: "{documents}"
    itemAs: document
    itemErrorsAs: unread
    body:
      node: agent
      label: reader
      instructions: >-
        In at most three sentences, report what this document says that bears on the question. Keep
        its figures. If it says nothing on the question, say so.
      state: [question, document]

  - node: escalate
    label: nothing-read
    when: unread.length == documents.length
    reason: "No document could be read: {unread.0.message}"

  - node: agent
    label: answer
    instructions: >-
      Answer the question from these extracts, one for each document. Say where they agree and where
      they differ. A null is a document that could not be read: say how many there were.
    state: [question, extracts]
result: { answer: "{answer}", unread: "{unread.length}" }
