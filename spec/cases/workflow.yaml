- name: a child runs on its own state, with its own labels and schemas
  workflow:
    steps: &child
      node: workflow
      label: child
      input: { question: "{q}" }
      workflow:
        version: 1
        name: finder
        input:
          type: object
          properties: { question: { type: string }, depth: { type: integer, default: 1 } }
        steps: { node: agent, label: child, instructions: Find., state: "{$}" }
        result: "{child}"
  input: { q: why }
  replies:
    child/child: { value: because }
  requests:
    child/child/$turn[0]: { state: { question: why, depth: 1 } }
  expect: { output: { q: why, child: because }, reached: [child/child] }

- name: an input that breaks the child's schema fails the node
  workflow: { steps: *child }
  input: { q: 7 }
  expect: { error: { code: invalid_input, address: child } }

- name: a child's escalation ends the whole run
  workflow:
    steps:
      node: workflow
      label: child
      input: [q]
      workflow: { version: 1, name: quitter, steps: { node: escalate, label: stop, reason: "{q}" } }
  input: { q: why }
  expect: { escalation: { address: child/stop, reason: why } }
