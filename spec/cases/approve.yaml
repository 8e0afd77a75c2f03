- name: a listed tool waits for its approval, and others do not
  workflow:
    steps: &clerk
      node: agent
      label: clerk
      instructions: Pay it.
      state: {}
      tools: [look, pay]
      approve: { tools: [pay], deadline: 2d }
  replies:
    clerk: { toolCalls: [{ name: look }, { name: pay, args: { amount: 90 } }] }
    tool:look: { value: due }
  calls: ["clerk/$turn[0]", "clerk/$turn[0]/$tool[0]", "clerk/$turn[0]/$tool[1]/$approve"]
  expect:
    questions:
      - address: clerk/$turn[0]/$tool[1]/$approve
        state: { tool: pay, args: { amount: 90 } }
        approval: true

- name: an approved call runs
  workflow: { steps: *clerk }
  replies:
    clerk: &turns [{ toolCalls: [{ name: pay, args: { amount: 90 } }] }, { value: Done. }]
    approve:pay: { value: { approved: true } }
    tool:pay: { value: paid }
  requests:
    clerk/$turn[1]: { history: [{ results: [{ value: paid }] }] }
  expect: { usage: { toolCalls: 1 } }

- name: edited arguments are used, and the model is told of them
  workflow: { steps: *clerk }
  replies:
    clerk: *turns
    approve:pay: { value: { approved: true, args: { amount: 9 } } }
    tool:pay: { value: paid }
  requests:
    clerk/$turn[0]/$tool[0]: { args: { amount: 9 } }
    clerk/$turn[1]:
      history:
        - results:
            - value:
                note: A person changed the arguments before the call ran.
                args: { amount: 9 }
                result: paid
  expect: { usage: { toolCalls: 1 } }

- name: a refusal goes back to the model
  workflow: { steps: *clerk }
  replies:
    clerk: *turns
    approve:pay: { value: { approved: false, reason: Too much. } }
  requests:
    clerk/$turn[1]:
      history:
        - results: [{ error: "The call did not run: a person refused it. Their reason: Too much." }]
  expect: { usage: { toolCalls: 0 } }

- name: so does an expiry
  workflow: { steps: *clerk }
  replies:
    clerk: *turns
    approve:pay: { deadline: true }
  requests:
    clerk/$turn[1]:
      history:
        - results: [{ error: "The call did not run: nobody approved it before the deadline." }]
  expect: { usage: { toolCalls: 0 } }
