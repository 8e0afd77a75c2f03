# yaml-language-server: $schema=../../schemas/scenarios.schema.json
workflow: tournament.yaml
rules:
  - { name: one entry wins, atEnd: complete, assert: entries.length == 1 }
  - name: every entry plays or sits out
    before: winners
    assert: 2 * pairs.length + byes.length == entries.length
scenarios:
  - name: Three entries take two matches
    input: { task: Explain backups., approaches: [An analogy, A story, Plain facts] }
    replies:
      contestant: [{ value: A spare key. }, { value: The till died. }, { value: Disks fail. }]
      match: [{ value: item_1 }, { value: item_1 }]
    expect:
      output: The till died.
      usage: { judgeRequests: 2 }

  - name: The entry that sat out wins
    extends: Three entries take two matches
    replies:
      match: [{ value: item_1 }, { value: item_0 }]
    expect:
      output: Disks fail.

  - name: A failed match has no winner
    extends: Three entries take two matches
    replies:
      match: { error: The server is down. }
    expect:
      error: { code: adapter_error, address: "rounds[0]/winners[0]/match" }
