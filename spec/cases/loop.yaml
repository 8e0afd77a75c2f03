- name: the body runs before the test, and the state carries over
  workflow:
    steps:
      node: loop
      label: count
      as: counted
      maxIters: 5
      indexAs: round
      every: 1ms
      until: total >= 1
      body: { node: code, label: add, code: "s => ({ total: s.total + s.round })" }
  input: { total: 0 }
  expect: { output: { total: 1, counted: { rounds: 2, exhausted: false } } }

- name: the bound fails the run by default
  workflow:
    steps: { node: loop, label: spin, maxIters: 2, until: n > 9, body: &add { node: code, label: add, code: "s => ({ n: s.n + 1 })" } }
  input: { n: 0 }
  expect: { error: { code: loop_exhausted, address: spin }, state: { n: 2 } }

- name: the bound may escalate
  workflow:
    steps: { node: loop, label: spin, maxIters: 2, until: n > 9, onExhausted: escalate, body: *add }
  input: { n: 0 }
  expect: { escalation: { address: spin, kind: loop_exhausted, state: { n: 2 } } }

- name: the bound may continue
  workflow:
    steps: { node: loop, label: spin, as: spun, maxIters: 2, until: n > 9, onExhausted: continue, body: *add }
  input: { n: 0 }
  expect: { output: { n: 2, spun: { rounds: 2, exhausted: true } } }
