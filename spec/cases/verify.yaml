- name: each round starts from the state on entry, plus feedback
  workflow:
    steps:
      node: verify
      label: review
      body: { node: agent, label: draft, instructions: Write., state: [feedback] }
      checks:
        - { assert: draft == "good", feedback: ["Not {draft}.", Try again.] }
  replies:
    draft: [{ value: bad }, { value: good }]
  requests:
    review[0]/draft/$turn[0]: { state: { feedback: null } }
    review[1]/draft/$turn[0]: { state: { feedback: { reasons: [Not bad., Try again.], previous: { draft: bad } } } }
  expect: { output: { draft: good }, usage: { agentSessions: 2, reviews: 2 } }

- name: a judge rejects below its threshold, and the checks after it do not run
  workflow:
    steps: &judged
      node: verify
      label: review
      feedbackAs: notes
      onExhausted: escalate
      body: { node: agent, label: draft, instructions: Write., state: [notes] }
      checks:
        - node: judge
          label: tone
          threshold: 0.8
          state: [draft]
          out:
            type: object
            properties:
              polite: { type: boolean, description: Is it polite? }
              clear: { type: boolean, description: Is it clear? }
        - { node: tool, label: publish, tool: publish }
  replies:
    draft: { value: text }
    tone: { answers: { polite: { type: noul, noul: 0.79 }, clear: { type: noul, noul: 0.8 } } }
  expect:
    escalation: { address: review, kind: reviews_exhausted, state: { notes: { reasons: [Is it polite?] } } }
    skipped: [publish]
    usage: { reviews: 2 }

- name: a check that fails is an error, not a rejection
  workflow: { steps: *judged }
  replies:
    draft: { value: text }
    tone: { error: HTTP 500 }
  expect: { error: { code: adapter_error, address: "review[0]/tone" }, usage: { reviews: 1 } }

- name: a rejected candidate never leaves
  workflow:
    steps:
      node: verify
      label: review
      maxReviews: 1
      failedAs: problem
      body: { node: code, label: draft, code: "s => s.feedback ? 2 : 1" }
      checks: [{ assert: draft > 5, feedback: Too small. }]
  expect:
    output: { problem: { code: reviews_exhausted, address: review, message: "Still rejected after 1 review: Too small." } }

- name: returnTo gives the rejection to an enclosing verify
  workflow:
    steps:
      node: verify
      label: planning
      checks: [{ assert: plan.length > 0, feedback: Plan something. }]
      body:
        - { node: agent, label: plan, instructions: Plan., state: [feedback] }
        - node: verify
          label: coding
          failedAs: problem
          body: { node: agent, label: patch, instructions: Code., state: [plan, feedback] }
          checks: [{ assert: plan == "sound", feedback: The plan is wrong., returnTo: planning }]
  replies:
    plan: [{ value: flawed }, { value: sound }]
    patch: { value: diff }
  calls:
    - planning[0]/plan/$turn[0]
    - planning[0]/coding[0]/patch/$turn[0]
    - planning[1]/plan/$turn[0]
    - planning[1]/coding[0]/patch/$turn[0]
  requests:
    planning[1]/plan/$turn[0]: { state: { feedback: { reasons: [The plan is wrong.], previous: { plan: flawed } } } }
  expect: { output: { plan: sound, patch: diff, problem: null }, usage: { reviews: 3 } }
