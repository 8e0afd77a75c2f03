- name: branches start from the same state, and their writes merge
  workflow:
    steps:
      node: parallel
      label: both
      branches:
        - { node: code, label: left, code: "s => ({ a: s.n + 1 })" }
        - - { node: tool, label: fetch, tool: fetch }
          - { node: code, label: right, code: "s => ({ b: s.n + s.fetch })" }
  input: { n: 1 }
  replies:
    fetch: { value: 10 }
  expect: { output: { n: 1, a: 2, fetch: 10, b: 11 } }

- name: two branches that write one key fail
  workflow:
    steps:
      node: parallel
      label: both
      branches:
        - { node: code, label: left, code: "s => ({ [s.key]: 1 })" }
        - { node: code, label: right, code: "s => ({ [s.key]: 2 })" }
  input: { key: k }
  expect: { error: { code: write_conflict, address: both } }

- name: the earliest stop is the outcome
  workflow:
    steps:
      node: parallel
      label: both
      branches:
        - { node: tool, label: first, tool: fetch }
        - { node: escalate, label: second, reason: Help. }
  replies:
    first: { error: offline }
  expect: { error: { address: first } }
