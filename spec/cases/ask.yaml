- name: an answer is the node's value
  workflow:
    steps: &approve
      node: ask
      label: approve
      question: Send {item}?
      state: [item]
      out: { type: boolean }
  input: { item: a }
  replies:
    approve: { value: true }
  requests:
    approve: { question: Send a?, state: { item: a }, out: { type: boolean } }
  expect: { output: { item: a, approve: true } }

- name: a question frees its slot, and the run waits once nothing else can move
  workflow:
    steps: { node: map, label: each, items: [a, b, c], concurrency: 1, failedAs: problem, body: *approve }
  replies:
    each[1]/approve: { value: false }
  calls: ["each[0]/approve", "each[1]/approve", "each[2]/approve"]
  expect: { status: waiting }

- name: an answer before the deadline is the value
  workflow:
    steps: &days
      node: ask
      label: days
      question: How many days?
      out: { type: number }
      deadline: 2d
      default: "{usual}"
  input: { usual: 14 }
  replies:
    days: { value: 30 }
  expect: { state: { days: 30, days$expired: false } }

- name: at the deadline the value is the default
  workflow: { steps: *days }
  input: { usual: 14 }
  replies:
    days: { deadline: true }
  expect: { state: { days: 14, days$expired: true } }

- name: a default that breaks out fails the node before anybody is asked
  workflow: { steps: *days }
  input: { usual: some }
  calls: []
  expect: { error: { code: invalid_output, address: days } }

- name: with no default, the deadline fails the node
  workflow:
    steps: { node: ask, label: sure, question: Sure?, out: { type: boolean }, deadline: 1h }
  replies:
    sure: { deadline: true }
  expect: { error: { code: deadline_passed, address: sure } }
