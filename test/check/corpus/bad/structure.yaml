version: 1
name: structure
input: { type: object, required: [topic], properties: { topic: { type: string } } }
steps:
  - { node: agent, label: a, instrutions: Go., stat: [topci], timeout: soon }
  - { node: agent, label: b, prompt: Go., state: [a], schema: Reply }
  - { node: loop, label: c, until: b.done, body: { node: tool, label: a, tool: t, args: "{nothing}" } }
  - { node: workflow, label: d, workflow: no-such-child.yaml, input: [a] }
  - { node: judge, label: e, state: [d.anything], out: Questions }
  - { node: agnet, label: f, as: summary }
  - { node: tool, label: g, tool: t, args: "{summary}" }
