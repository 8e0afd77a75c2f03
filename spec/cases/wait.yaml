- name: it writes nothing, and in a scenario does not sleep
  workflow:
    steps:
      - { node: wait, label: cool-off, for: 90d }
      - { node: wait, label: launch, at: "{date}T09:00:00+01:00" }
  input: { date: "2999-01-31" }
  calls: []
  expect: { output: { date: "2999-01-31" }, reached: [cool-off, launch] }

- name: a time that does not parse fails the node
  workflow:
    steps: &launch
      - { node: tool, label: time, tool: calendar }
      - { node: wait, label: launch, at: "{time}" }
  replies:
    time: { value: next Tuesday }
  expect: { error: { code: invalid_time, address: launch } }

- name: so does a time with no zone
  workflow: { steps: *launch }
  replies:
    time: { value: "2030-01-31T09:00:00" }
  expect: { error: { code: invalid_time } }
