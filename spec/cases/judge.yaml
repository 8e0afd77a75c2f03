- name: each property is a question, and raw answers land beside the value
  workflow:
    steps: &triage
      node: judge
      label: triage
      state: [text]
      out:
        type: object
        properties:
          urgent: { type: boolean, description: Is it urgent? }
          team: { type: string, enum: [billing, support], description: Whose is it?, criteria: { billing: Money. } }
          anger: { type: integer, description: How angry?, criteria: [Calm., Cross., Furious.] }
  input: { text: Help, secret: hidden }
  replies:
    triage:
      answers:
        urgent: { type: noul, noul: 0.5 }
        team: { type: choice, choice: billing, probabilities: { billing: 0.69, support: 0.3 } }
        anger: { type: score, score: 1.6, probabilities: { "0": 0, "1": 0.4, "2": 0.6 } }
  requests:
    triage:
      state: { text: Help }
      questions:
        urgent: { type: noul, instructions: Is it urgent? }
        team: { type: choice, instructions: Whose is it?, criteria: { billing: Money., support: null } }
        anger: { type: score, instructions: How angry?, criteria: [Calm., Cross., Furious.] }
  expect:
    output: { text: Help, secret: hidden, triage: { urgent: true, team: billing, anger: 2 } }
    state:
      triage$answers: { confidence: { urgent: 0, team: 0.38, anger: 0.4 }, weakest: urgent, min_confidence: 0 }

- name: plain answers are certain
  workflow: { steps: *triage }
  input: { text: Help }
  replies:
    triage: { value: { urgent: false, team: support, anger: 0 } }
  expect:
    state: { triage: { urgent: false, team: support, anger: 0 }, triage$answers: { min_confidence: 1 } }

- name: a missing answer fails the node
  workflow: { steps: *triage }
  input: { text: Help }
  replies:
    triage: { answers: {} }
  expect: { error: { code: invalid_reply, address: triage } }

- name: probabilities that are all zero fail the node
  workflow:
    steps: &team
      node: judge
      label: sort
      state: {}
      retry: { attempts: 2 }
      out: { type: object, properties: { team: { type: string, enum: [a, b], description: Whose? } } }
  replies:
    sort: { answers: { team: { type: choice, choice: a, probabilities: { a: 0, b: 0 } } } }
  expect: { error: { code: invalid_reply } }

- name: a choice that is not the most probable is malformed, and a retry is not counted
  workflow: { steps: *team }
  replies:
    sort:
      - answers: { team: { type: choice, choice: a, probabilities: { a: 0.2, b: 0.8 } } }
      - value: { team: b }
  expect: { output: { sort: { team: b } }, usage: { judgeRequests: 1 } }
