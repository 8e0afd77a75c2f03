version: 1
name: no-input-schema
steps:
  - { node: agent, label: first-look, instructions: Go., state: [draft] }
  - { node: agent, label: improve, instructions: Go., state: [draft, items], as: draft }
  - { node: code, label: mode, code: "s => ({ mode: 'fast', count: s.count + 1 })" }
  - { node: tool, label: slow, tool: t, when: mode == "slow" || verbose == true }
  - { node: map, label: each, items: "{items}", body: { node: tool, label: one, tool: t, args: "{item.id}" } }
  - node: workflow
    label: child
    input: { mode: fast, text: "{draft}" }
    workflow:
      version: 1
      name: generic
      steps: { node: tool, label: inner, tool: t, when: mode == "slow" || quiet == true, args: "{text}" }
