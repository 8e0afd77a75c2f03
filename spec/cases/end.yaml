- name: it completes the workflow with its result, and no later node runs
  workflow:
    steps:
      - { node: end, label: known, when: cached != null, result: { answer: "{cached}" } }
      - { node: tool, label: found, tool: search }
    result: { answer: "{found}" }
  input: { cached: a }
  calls: []
  expect: { output: { answer: a }, skipped: [found] }

- name: the document's result is its default, and a loop ends with it
  workflow:
    steps:
      node: loop
      label: rounds
      maxIters: 5
      until: false
      body:
        - { node: code, label: count, code: "s => ({ n: s.n + 1 })" }
        - { node: end, label: enough, when: n == 2 }
    result: "{n}"
  input: { n: 0 }
  expect: { output: 2 }

- name: with no result at all the output is the state, with what a group has written
  workflow:
    steps:
      node: group
      label: guarded
      failedAs: problem
      body:
        - { node: code, label: set, code: "() => ({ n: 1 })" }
        - { node: end, label: stop }
  expect: { output: { n: 1 } }

- name: null is a result
  workflow:
    steps: { node: end, label: stop, result: null }
    result: other
  expect: { output: null }

- name: its result must fit the output
  workflow:
    output: { type: number }
    steps: { node: end, label: stop, result: "{given}" }
  input: { given: a }
  expect: { error: { code: invalid_output } }

- name: its own workflow cannot catch its error
  workflow:
    steps: &refusal
      node: group
      label: guarded
      failedAs: problem
      body: { node: end, label: stop, error: "No order {order}." }
  input: { order: 7 }
  expect: { error: { code: ended, message: No order 7., address: stop } }

- name: a calling workflow can
  workflow:
    steps:
      node: workflow
      label: child
      input: [order]
      failedAs: problem
      workflow: { version: 1, name: child, steps: *refusal }
  input: { order: 7 }
  expect: { state: { child: null, problem: { code: ended, address: child/stop } } }

- name: in a child it ends only the child
  workflow:
    steps:
      node: map
      label: each
      items: [1, 2]
      body:
        node: workflow
        label: child
        input: [item]
        workflow:
          version: 1
          name: child
          steps: { node: end, label: early, when: item == 1, result: early }
          result: late
    result: "{each}"
  expect: { output: [early, late] }
