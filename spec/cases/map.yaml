- name: only the result leaves, in item order
  workflow:
    steps:
      node: map
      label: each
      items: "{words}"
      itemAs: word
      body: { node: code, label: shout, code: "s => s.word.toUpperCase()" }
      result: "{word_index}: {shout}"
  input: { words: [a, b] }
  expect: { output: { words: [a, b], each: ["0: A", "1: B"] } }

- name: an empty list makes no call
  workflow:
    steps: &fetchAll
      node: map
      label: each
      items: "{job.urls}"
      maxItems: 3
      itemErrorsAs: errors
      body: { node: tool, label: fetch, tool: fetch, args: { url: "{item}" } }
  input: { job: { urls: [] } }
  calls: []
  expect: { state: { each: [], errors: [] } }

- name: a missing list fails
  workflow: { input: { type: object }, steps: *fetchAll }
  input: { job: {} }
  expect: { error: { code: missing_path, address: each } }

- name: anything but a list fails
  workflow: { steps: *fetchAll }
  input: { job: { urls: abc } }
  expect: { error: { code: not_a_list } }

- name: more than maxItems fails before any item runs
  workflow: { steps: *fetchAll }
  input: { job: { urls: [a, b, c, d] } }
  calls: []
  expect: { error: { code: max_items } }

- name: with itemErrorsAs a failed item leaves null
  workflow: { steps: *fetchAll }
  input: { job: { urls: [a, b, c] } }
  replies:
    fetch: { value: page }
    each[1]/fetch: { error: offline }
  expect:
    state:
      each: [page, null, page]
      errors: [{ item_index: 1, code: tool_error, message: offline, address: "each[1]/fetch" }]
