# yaml-language-server: $schema=../../schemas/scenarios.schema.json
workflow: chat.yaml
scenarios:
  - name: The run waits for the next message
    input: { message: Hello. }
    replies:
      assistant: { value: Hello! What can I do for you? }
    expect:
      questions: [{ address: "chat[0]/person", question: Hello! What can I do for you? }]

  - name: Two turns in one session, and a goodbye
    input: { message: Hello. }
    replies:
      assistant:
        - value: Hello! What can I do for you?
        - toolCalls: [{ name: now }]
        - value: It is the 31st of January.
      tool:now: { value: "2030-01-31T09:00:00.000Z" }
      person: [{ value: What is the date? }, { value: /bye }]
    expect:
      output: { turns: 2, endedBy: goodbye }
      usage: { agentSessions: 1, agentTurns: 3 }

  - name: Three days of silence end the chat
    extends: The run waits for the next message
    replies:
      person: { deadline: true }
    expect:
      output: { turns: 1, endedBy: silence }

  - name: A chat ends after a hundred turns
    extends: The run waits for the next message
    replies:
      person: { value: Go on. }
    expect:
      output: { turns: 100, endedBy: limit }
