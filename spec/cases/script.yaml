- name: it is one tool call, whose source is never a template
  workflow:
    steps: &total
      node: script
      label: total
      with: python
      source: print(f"{amounts}")
      state: [amounts]
      out: { type: number }
  input: { amounts: [1, 2] }
  replies:
    total: { value: 3 }
  requests:
    total: { tool: python, args: { amounts: [1, 2] }, source: 'print(f"{amounts}")' }
  expect: { state: { total: 3 }, usage: { toolCalls: 1 } }

- name: a value that breaks out fails the node
  workflow: { steps: *total }
  input: { amounts: [] }
  replies:
    tool:python: { value: none }
  expect: { error: { code: invalid_output, address: total } }

- name: unless it is repeatable, a timeout leaves its outcome unknown
  workflow: { steps: *total }
  input: { amounts: [] }
  replies:
    total: { error: { code: timeout } }
  expect: { questions: [{ address: total, tool: python }] }
