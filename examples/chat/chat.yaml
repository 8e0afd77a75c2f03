# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: chat
description: A conversation of many turns, as one run that outlives its processes.

input:
  type: object
  required: [message]
  properties:
    message: { type: string, description: What the person says first. }

output:
  type: object
  required: [turns, endedBy]
  properties:
    turns: { type: integer }
    endedBy: { enum: [goodbye, silence, limit] }

steps:
  - node: loop
    label: chat
    maxIters: 100
    until: message == "/bye"
    onExhausted: continue
    as: rounds
    body:
      # One session for all rounds, so the assistant remembers what was said.
      - node: agent
        label: assistant
        lifetime: workflow
        instructions: >-
          You are chatting with a person. Reply briefly to their latest message.
          Call the tool now when the date or the time matters.
        state: [message]
        tools: [now]
        maxTurns: 4
        maxToolCalls: 3

      # The run stops here between messages, and holds no process.
      - node: ask
        label: person
        question: "{assistant}"
        out: { type: string, minLength: 1 }
        deadline: 3d
        default: /bye
        as: message

  - node: end
    label: abandoned
    when: message$expired
    result: { turns: "{rounds.rounds}", endedBy: silence }

  - node: end
    label: too-long
    when: rounds.exhausted
    result: { turns: "{rounds.rounds}", endedBy: limit }

result: { turns: "{rounds.rounds}", endedBy: goodbye }
