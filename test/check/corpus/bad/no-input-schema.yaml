version: 1
name: no-input-schema
steps:
  - { node: agent, label: writer, instructions: Go., state: [topic, review], as: draft }
  - { node: agent, label: review, instructions: Go., state: [darft] }
  - { node: map, label: all, items: "{urls}", body: { node: tool, label: page, tool: t } }
  - { node: tool, label: after, tool: t, args: ["{page}", "{review$answers}"] }
