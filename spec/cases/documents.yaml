- name: defaults apply to the input
  workflow:
    input: { type: object, properties: { tone: { type: string, default: plain } } }
    steps: []
  expect: { output: { tone: plain } }

- name: an output that breaks its schema fails the run
  workflow:
    steps: []
    result: "{n}"
    output: { type: string }
  input: { n: 1 }
  expect: { error: { code: invalid_output, address: "" } }

- name: named schemas refer to each other, and reach the model standing alone
  workflow:
    schemas:
      Name: { type: string }
      Person: { type: object, properties: { name: { $ref: "#/schemas/Name" } } }
    steps: { node: agent, label: who, instructions: Name someone., state: {}, out: Person }
  replies:
    who: { value: { name: Ada } }
  requests:
    who/$turn[0]:
      out: { properties: { name: { $ref: "#/$defs/Name" } }, $defs: { Name: { type: string } } }
  expect: { output: { who: { name: Ada } } }

- name: templates keep types, write JSON inside text, and leave other braces alone
  workflow:
    steps: []
    result:
      whole: "{list}"
      indexed: "{list.1.id}"
      inside: "got {list} for {name}"
      optional: "{absent?}"
      optionalInside: "[{absent?}]"
      escaped: \{name}
      json: '{"bin": {"id": 3}}'
      inserted: "say {tricky}"
      pattern: \d{3}
  input: { list: [1, { id: 7 }], name: Ada, tricky: "{name}" }
  expect:
    output:
      whole: [1, { id: 7 }]
      indexed: 7
      inside: got [1,{"id":7}] for Ada
      optional: null
      optionalInside: "[]"
      escaped: "{name}"
      json: '{"bin": {"id": 3}}'
      inserted: say {name}
      pattern: \d{3}

- name: a missing path fails the node
  workflow:
    input: { type: object }
    steps: { node: tool, label: find, tool: search, args: { query: "{ticket.text}" } }
  input: { ticket: {} }
  expect: { error: { code: missing_path, address: find } }

- name: a node whose when does not hold writes nothing
  workflow:
    steps:
      - { node: code, label: first, when: n > 1, failedAs: problem, code: "s => 1" }
      - { node: code, label: second, when: '$["odd-key"].includes("b") && extra?.x == null', code: "s => 2" }
  input: { n: 1, odd-key: [a, b] }
  expect: { output: { n: 1, odd-key: [a, b], second: 2 }, skipped: [first] }

- name: ordering something other than numbers is an error
  workflow:
    steps: { node: code, label: gated, when: n > 1, code: "s => 1" }
  input: { n: "2" }
  expect: { error: { code: condition_error, address: gated } }

- name: a condition must give true or false
  workflow:
    steps: { node: code, label: gated, when: name, code: "s => 1" }
  input: { name: Ada }
  expect: { error: { code: condition_error } }

- name: requires takes zero and false, but not blank text
  workflow:
    steps:
      - { node: code, label: fine, requires: [zero, no], code: "s => 1" }
      - { node: code, label: needy, requires: [blank], code: "s => 1" }
  input: { zero: 0, no: false, blank: "  " }
  expect: { error: { code: missing_required, address: needy }, state: { fine: 1 } }

- name: failedAs catches a failure, and is null on success
  workflow:
    steps:
      - { node: tool, label: bad, tool: fetch, failedAs: badError }
      - { node: tool, label: good, tool: fetch, failedAs: goodError }
  replies:
    bad: { error: offline }
    good: { value: 1 }
  expect:
    output:
      bad: null
      badError: { code: tool_error, message: offline, address: bad }
      good: 1
      goodError: null

- name: an exhausted budget is never caught
  workflow:
    budget: { toolCalls: 1 }
    steps:
      node: loop
      label: poll
      failedAs: problem
      maxIters: 3
      until: status == "done"
      body: { node: tool, label: status, tool: status }
  replies:
    status: { value: busy }
  expect: { error: { code: budget_exhausted }, usage: { toolCalls: 1 } }

- name: older dialects of JSON Schema are read, and multiples are decimal
  workflow:
    input:
      type: object
      properties:
        pair: { type: array, items: [{ type: string }, { type: number, multipleOf: 0.01 }] }
        size: { type: string, enum: [s, m], nullable: true }
        time: { type: string, pattern: '^\d+\:\d+$' }
    steps: []
  input: { pair: [a, 19.99], size: null, time: "10:30" }
  expect: { output: { pair: [a, 19.99], size: null, time: "10:30" } }

- name: a bound of draft 4 is exclusive
  workflow:
    steps: []
    result: "{n}"
    output: { type: number, minimum: 0, exclusiveMinimum: true }
  input: { n: 0 }
  expect: { error: { code: invalid_output, address: "" } }

- name: instructions may be a list of parts
  workflow:
    steps: { node: agent, label: writer, instructions: [Be brief., Greet the reader.], state: {} }
  replies:
    writer: { value: Hello. }
  expect: { output: { writer: Hello. } }
