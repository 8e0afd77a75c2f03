- name: a caught failure discards every write of the group
  workflow:
    steps:
      node: group
      label: attempt
      failedAs: problem
      body:
        - { node: code, label: change, code: "s => ({ n: 2 })" }
        - { node: tool, label: save, tool: save }
  input: { n: 1 }
  replies:
    save: { error: full }
  expect: { output: { n: 1, problem: { code: tool_error, message: full, address: save } } }

- name: one when covers the block
  workflow:
    steps: { node: group, label: extra, when: wanted, body: { node: tool, label: save, tool: save } }
  input: { wanted: false }
  expect: { output: { wanted: false }, skipped: [extra, save] }
