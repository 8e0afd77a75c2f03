# yaml-language-server: $schema=../../schemas/scenarios.schema.json
workflow: majority-vote.yaml
rules:
  - name: a claim stands on two votes of three
    atEnd: complete
    assert: >-
      stands == (votes[0]?.refuted == false && votes[1]?.refuted == false ||
        votes[0]?.refuted == false && votes[2]?.refuted == false ||
        votes[1]?.refuted == false && votes[2]?.refuted == false)
scenarios:
  - name: Two of three cannot refute it
    input: { claim: Orders doubled., evidence: "410 in November, 820 in December." }
    replies:
      sceptic:
        - &holds { value: { argument: 820 is twice 410., refuted: false } }
        - &refuted { value: { argument: December is a day longer., refuted: true } }
        - *holds
    expect:
      state: { stands: true }

  - name: Two of three refute it
    extends: Two of three cannot refute it
    replies:
      sceptic: [*refuted, *holds, *refuted]
    expect:
      state: { stands: false }

  - name: A failure is no vote in favour
    extends: Two of three cannot refute it
    replies:
      sceptic: [*holds, *refuted, { error: The server is down. }]
    expect:
      state: { stands: false }
