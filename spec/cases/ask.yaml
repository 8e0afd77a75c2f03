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
