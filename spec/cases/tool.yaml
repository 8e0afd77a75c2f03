- name: it calls one tool with its arguments
  workflow:
    steps: &search
      node: tool
      label: hits
      tool: search
      args: { query: "about {topic}", limit: 3 }
      out: { type: array }
      retry: { attempts: 2 }
  input: { topic: tides }
  replies:
    hits: [{ error: busy }, { value: [one] }]
  requests:
    hits: { tool: search, args: { query: about tides, limit: 3 } }
  expect: { state: { hits: [one] }, usage: { toolCalls: 1 } }

- name: a result that breaks out fails the node
  workflow: { steps: *search }
  input: { topic: tides }
  replies:
    tool:search: { value: none }
  expect: { error: { code: invalid_output, address: hits } }
