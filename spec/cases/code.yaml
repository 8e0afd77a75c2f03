- name: an object is merged into the state
  workflow:
    steps: { node: code, label: add, code: "s => ({ total: s.a + s.b })" }
  input: { a: 1, b: 2 }
  expect: { output: { a: 1, b: 2, total: 3 } }

- name: with as, the whole value goes to that key
  workflow:
    steps: { node: code, label: add, as: sum, code: "({ a }) => ({ total: a + 1 })" }
  input: { a: 1 }
  expect: { output: { a: 1, sum: { total: 2 } } }

- name: anything but an object goes under the label
  workflow:
    steps: { node: code, label: sorted, code: "s => s.list.sort()" }
  input: { list: [b, a] }
  expect: { output: { list: [b, a], sorted: [a, b] } }

- name: a value that breaks out fails the node
  workflow:
    steps: { node: code, label: count, code: "s => s.n", out: { type: integer } }
  input: { n: 1.5 }
  expect: { error: { code: invalid_output, address: count } }

- name: a throw fails the node
  workflow:
    steps: { node: code, label: boom, code: "s => { throw new Error('no') }" }
  expect: { error: { code: code_error, address: boom } }

- name: code cannot write a key of the engine
  workflow:
    steps: { node: code, label: forge, code: "s => ({ [s.key]: 1 })" }
  input: { key: a$answers }
  expect: { error: { code: reserved_key } }

- name: spreading the state writes only what changed
  workflow:
    steps:
      node: parallel
      label: both
      branches:
        - { node: code, label: left, code: "s => ({ ...s, b: 2 })" }
        - { node: code, label: right, code: "s => ({ ...s, c: 3 })" }
  input: { a: [1] }
  expect: { output: { a: [1], b: 2, c: 3 } }

- name: code can parse a URL and format a date for a locale
  workflow:
    steps:
      node: code
      label: read
      code: |
        s => ({
          host: new URL(s.link).hostname,
          day: new Date(s.at).toLocaleDateString("ja", { timeZone: "Asia/Tokyo" }),
        })
    result: { host: "{host}", day: "{day}" }
  input: { link: "https://a.example:8443/b", at: "2024-01-01T20:00:00Z" }
  expect: { output: { host: a.example, day: 2024/1/2 } }
