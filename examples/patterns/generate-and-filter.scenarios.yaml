# yaml-language-server: $schema=../../schemas/scenarios.schema.json
workflow: generate-and-filter.yaml
scenarios:
  - name: Repeats and doubtful candidates are dropped
    input: { brief: A subject line that says late fees are abolished. }
    replies:
      ideas: { value: [no more late fees, Big news, No more late fees] }
      screen:
        answers:
          item_0.fits: { type: noul, noul: 0.95 }
          item_1.fits: { type: noul, noul: 0.6 }
    expect:
      output: [No more late fees]

  - name: No candidates
    extends: Repeats and doubtful candidates are dropped
    replies:
      ideas: { value: [] }
    expect:
      output: []
      usage: { judgeRequests: 0 }
