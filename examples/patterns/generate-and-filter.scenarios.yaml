# yaml-language-server: $schema=../../schemas/scenarios.schema.json
workflow: generate-and-filter.yaml
rules:
  - name: a doubtful candidate is dropped
    atEnd: complete
    assert: screen.kept[0] != 0 || screen.answers[0].answers.fits.noul >= 0.7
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
