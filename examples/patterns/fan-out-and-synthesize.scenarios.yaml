# yaml-language-server: $schema=../../schemas/scenarios.schema.json
workflow: fan-out-and-synthesize.yaml
rules:
  - { name: no answer from nothing, before: answer, assert: unread.length < documents.length }
  - name: one document is enough
    atEnd: escalated
    assert: unread.length == documents.length
scenarios:
  - name: Every document is read
    input:
      question: Why do customers cancel?
      documents: [The import took two weekends., Our card reader never worked.]
    replies:
      reader: [{ value: A slow import. }, { value: A card reader. }]
      answer: { value: Setting up is hard. }
    expect:
      output: { answer: Setting up is hard., unread: 0 }

  - name: One reader fails
    extends: Every document is read
    replies:
      reader: [{ error: Too long. }, { value: A card reader. }]
    expect:
      state: { extracts: [null, A card reader.] }
      output: { answer: Setting up is hard., unread: 1 }

  - name: Every reader fails
    extends: Every document is read
    replies:
      reader: { error: Too long. }
    expect:
      escalation: { reason: "No document could be read: Too long." }
