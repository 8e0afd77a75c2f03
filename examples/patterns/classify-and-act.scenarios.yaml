# yaml-language-server: $schema=../../schemas/scenarios.schema.json
workflow: classify-and-act.yaml
rules:
  - name: no agent acts on a guess
    atEnd: complete
    assert: kind$answers.min_confidence >= 0.5 && kind.chosen != "other"
scenarios:
  - name: A bug
    input: { message: The CSV export is empty. }
    replies:
      kind: { value: bug }
      bug-reporter: { value: Empty CSV export }
    expect:
      output: { kind: bug, note: Empty CSV export }

  - name: An idea
    input: { message: Could exports run every night? }
    replies:
      kind: { value: idea }
      idea-reporter: { value: They want scheduled exports. }
    expect:
      output: { kind: idea, note: They want scheduled exports. }

  - name: An unsure judge hands over
    input: { message: The export is not what I expected. }
    replies:
      kind:
        answers:
          branch: { type: choice, choice: bug, probabilities: { bug: 0.5, idea: 0.4, other: 0.1 } }
    expect:
      escalation: { label: hand-over }
