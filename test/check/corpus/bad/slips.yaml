version: 1
name: slips
input:
  type: object
  required: [risk, steps]
  properties:
    risk: { enum: [low, high] }
    steps: { type: array, items: { type: object, properties: { cost: { type: number } } } }
steps:
  - node: code
    label: total
    as: total
    code: s => s.steps.reduce((sum, step) => sum + step.price, 0)
  - node: code
    label: order
    code: s => s.steps.sort((a, b) => a.cost - b.cots)
  - node: code
    label: gate
    as: gate
    code: |
      ({ risk }) => {
        if (risk === "hihg") return 2;
        switch (risk) {
          case "low": return 1;
          case "none": return 0;
        }
        return state.total;
      }
  - { node: tool, label: slow, tool: t, timeout: 30 }
  - { node: tool, label: first, tool: t, args: "{steps.0?.cost}" }
  - node: router
    label: route
    value: "{risk}"
    branches:
      low: { node: tool, label: ship, tool: t }
      high: { body: [] }
  - { node: agent, label: mixed, instructions: Go., state: [risk, "{total}"] }
  - node: workflow
    label: child
    input: "{$}"
    workflow:
      version: 1
      name: child
      input: { type: object, required: [risk, owner] }
      steps: []
  - { node: tool, label: 1, tool: t }
