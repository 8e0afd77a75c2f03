- name: without out the value is text, and the model sees only its state
  workflow:
    steps: { node: agent, label: writer, instructions: Write., state: [topic, notes?] }
  input: { topic: tides, secret: hidden }
  replies:
    writer: { value: The tide turns. }
  requests:
    writer/$turn[0]: { instructions: Write., state: { topic: tides, notes: null }, tools: [], history: [] }
  expect: { state: { writer: The tide turns. }, usage: { agentSessions: 1, agentTurns: 1 } }

- name: tools run in order, and their results and errors go back to the model
  workflow:
    steps: { node: agent, label: finder, instructions: Find., state: {}, tools: [search, open] }
  replies:
    finder:
      - toolCalls:
          - { id: a, name: search, args: { query: tides } }
          - { id: b, name: delete, args: {} }
          - { id: c, name: open, args: "{not json" }
          - { id: d, name: open, args: {} }
      - value: Found.
    tool:search: { value: [one] }
    tool:open: { error: gone }
  calls:
    - finder/$turn[0]
    - finder/$turn[0]/$tool[0]
    - finder/$turn[0]/$tool[3]
    - finder/$turn[1]
  requests:
    finder/$turn[1]:
      history:
        - results:
            - { id: a, name: search, value: [one] }
            - { id: b, error: 'The tool "delete" is not available. Your tools: "search" and "open".' }
            - { id: c, error: 'The arguments must be a valid JSON object, but were "{not json".' }
            - { id: d, error: gone }
  expect: { usage: { agentSessions: 1, agentTurns: 2, toolCalls: 2 } }

- name: a value that breaks out goes back twice
  workflow:
    steps: &counter { node: agent, label: count, instructions: Count., state: {}, out: { type: integer } }
  replies:
    count: [{ value: one }, { value: "1" }, { value: 1 }]
  expect: { output: { count: 1 }, usage: { agentSessions: 1, agentTurns: 3 } }

- name: a third such value fails the node
  workflow: { steps: *counter }
  replies:
    count: { value: one }
  expect: { error: { code: invalid_output, address: count }, usage: { agentTurns: 3 } }

- name: maxTurns bounds a session, and tools whose results nobody would read do not run
  workflow:
    steps: { node: agent, label: busy, instructions: Go., state: {}, tools: [search], maxTurns: 2 }
  replies:
    busy: { toolCalls: [{ name: search }] }
    tool:search: { value: 1 }
  expect: { error: { code: max_turns }, usage: { agentTurns: 2, toolCalls: 1 } }

- name: maxToolCalls bounds a session
  workflow:
    steps: { node: agent, label: busy, instructions: Go., state: {}, tools: [search], maxToolCalls: 1 }
  replies:
    busy: { toolCalls: [{ name: search }, { name: search }] }
  expect: { error: { code: max_tool_calls }, usage: { toolCalls: 0 } }

- name: a verify clause sends its reasons into the same session
  workflow:
    steps:
      node: agent
      label: writer
      instructions: Write.
      state: {}
      as: draft
      verify:
        checks:
          - { assert: draft.length < 6, feedback: Be brief. }
          - node: judge
            label: tone
            state: [draft]
            out: { type: object, properties: { polite: { type: boolean, description: Is it polite? } } }
  replies:
    writer: [{ value: Far too long }, { value: Hello }]
    tone: { value: { polite: true } }
  calls: ["writer/$turn[0]", "writer/$turn[1]", "writer/$review[1]/tone"]
  expect:
    output: { draft: Hello, tone: { polite: true } }
    usage: { agentSessions: 1, reviews: 2 }

- name: lifetime workflow keeps a session across rounds
  workflow:
    steps:
      node: loop
      label: refine
      maxIters: 2
      indexAs: round
      until: round == 1
      body: &kept { node: agent, label: draft, instructions: Write., state: [round], lifetime: workflow }
  replies:
    draft: [{ value: first }, { value: second }]
  requests:
    refine[1]/draft/$turn[0]:
      state: { round: 0 }
      history: [{ reply: { value: first }, state: { round: 1 } }]
  expect: { output: { draft: second }, usage: { agentSessions: 1, agentTurns: 2 } }

- name: no session is kept across map items
  workflow:
    steps:
      node: loop
      label: refine
      maxIters: 1
      indexAs: round
      until: round == 0
      body: { node: map, label: each, items: [a, b], body: *kept }
  replies:
    draft: { value: text }
  expect: { usage: { agentSessions: 2 } }

- name: a delegate has a fresh context and its own tools and model, within maxTasks
  workflow:
    agents: agents
    steps: { node: agent, label: lead, instructions: Lead., state: [claim], delegates: [checker], maxTasks: 1 }
  input: { claim: Water is wet. }
  replies:
    lead:
      - toolCalls:
          - { id: a, name: task, args: { agent: checker, description: Check it. } }
          - { id: b, name: task, args: { agent: checker, description: Check again. } }
      - value: Done.
    agent:checker:
      - toolCalls: [{ name: task, args: { agent: checker, description: You do it. } }, { name: lookup }]
      - value: It is.
    tool:lookup: { value: wet }
  calls:
    - lead/$turn[0]
    - lead/$turn[0]/$tool[0]/checker/$turn[0]
    - lead/$turn[0]/$tool[0]/checker/$turn[0]/$tool[1]
    - lead/$turn[0]/$tool[0]/checker/$turn[1]
    - lead/$turn[1]
  requests:
    lead/$turn[0]/$tool[0]/checker/$turn[0]:
      { model: small, instructions: You check claims., state: { task: Check it. }, tools: [{ name: lookup }], history: [] }
    lead/$turn[1]:
      history:
        - results:
            - { id: a, value: It is. }
            - { id: b, error: "No more tasks can start: the limit is 1 task (maxTasks)." }
  expect: { usage: { agentSessions: 2, toolCalls: 1 } }

- name: a script starts tasks, and its variables persist
  workflow:
    agents: agents
    steps:
      { node: agent, label: lead, instructions: Lead., state: [claims], tools: [eval], delegates: [checker], maxTasks: 5 }
  input: { claims: [one, two] }
  replies:
    lead:
      - toolCalls:
          - name: eval
            args:
              code: |
                const verdicts = await Promise.all(state.claims.map((description) =>
                  task({ agent: "checker", description, responseSchema: { type: "boolean" } })));
          - { name: eval, args: { code: verdicts } }
      - value: Done.
    lead/$turn[0]/$tool[0]/$task[0]/checker: { value: true }
    lead/$turn[0]/$tool[0]/$task[1]/checker: [{ value: maybe }, { value: false }]
  requests:
    lead/$turn[1]:
      history: [{ results: [{ value: null }, { value: [true, false] }] }]
  expect: { usage: { agentSessions: 3, agentTurns: 5, toolCalls: 0 } }
