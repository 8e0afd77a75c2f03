- name: the judge chooses, and the branch can read the route
  workflow:
    steps: &judged
      node: router
      label: triage
      as: route
      state: {}
      instructions: Which?
      unsure: { below: 0.6, branch: other }
      branches:
        refund: { criteria: Money back., body: { node: code, label: pay, code: "s => s.route.taken" } }
        other: { body: [] }
  replies:
    triage: { answers: { branch: { type: choice, choice: refund, probabilities: { refund: 0.8, other: 0.2 } } } }
  requests:
    triage:
      questions: { branch: { type: choice, instructions: Which?, criteria: { refund: Money back., other: null } } }
  expect:
    output: { route: { chosen: refund, taken: refund, fallback: false }, pay: refund }
    state: { route$answers: { min_confidence: 0.6 } }

- name: a confidence below the bound diverts
  workflow: { steps: *judged }
  replies:
    triage:
      answers: { branch: { type: choice, choice: refund, probabilities: { refund: 1 }, confidence: 0.59 } }
  expect: { output: { route: { chosen: refund, taken: other, fallback: true } } }

- name: an answer that is no branch fails, and is never diverted
  workflow: { steps: *judged }
  replies:
    triage: { value: refnud }
  expect: { error: { code: invalid_reply, address: triage } }

- name: odd names are ordinary names
  workflow:
    steps:
      node: map
      label: each
      items: [1, 2, 3, 4]
      body:
        node: router
        label: choose
        as: route
        state: {}
        instructions: Which?
        branches: { yes: { body: [] }, 1: { body: [] }, __proto__: { body: [] }, 返金: { body: [] } }
      result: "{route.taken}"
  replies:
    each[0]/choose: { value: yes }
    each[1]/choose: { value: 1 }
    each[2]/choose: { value: __proto__ }
    each[3]/choose: { value: 返金 }
  expect: { output: { each: ["yes", "1", __proto__, 返金] } }

- name: a value chooses with no call, and otherwise takes what is missing, null or unknown
  workflow:
    steps:
      node: map
      label: each
      items: "{orders}"
      body:
        node: router
        label: choose
        as: route
        value: "{item.action}"
        otherwise: hold
        branches: { ship: { body: [] }, hold: { body: [] } }
    result: "{each}"
  input: { orders: [{ action: ship }, {}, { action: null }, { action: constructor }] }
  expect:
    output:
      - { chosen: ship, taken: ship, fallback: false }
      - { chosen: null, taken: hold, fallback: true }
      - { chosen: null, taken: hold, fallback: true }
      - { chosen: constructor, taken: hold, fallback: true }

- name: without otherwise an unknown value fails
  workflow:
    steps: { node: router, label: choose, value: "{action}", branches: { ship: { body: [] } } }
  input: { action: sink }
  expect: { error: { code: unknown_branch, address: choose } }
