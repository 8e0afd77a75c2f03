# yaml-language-server: $schema=../../schemas/scenarios.schema.json
workflow: lead-writes-fan-out.yaml
scenarios:
  - name: The script starts a reader for each review
    input:
      question: How many reviews complain about delivery?
      reviews: [Boils fast., It took three weeks to arrive., Left in the rain.]
    replies:
      lead:
        - &script
          toolCalls:
            - name: eval
              args:
                code: |
                  const results = await Promise.allSettled(state.reviews.map((review) => task({
                    agent: "reader",
                    description: `Does this review complain about delivery?\n${review}`,
                    responseSchema: { type: "boolean" },
                  })));
                  ({
                    complaints: results.filter(({ value }) => value).length,
                    failed: results.filter(({ status }) => status === "rejected").length,
                  });
        - &answer { value: Two of the three. }
      agent:reader: [{ value: false }, { value: true }, { value: true }]
    expect:
      output: Two of the three.
      usage: { agentSessions: 4 }

  - name: A mistake in the script goes back to the lead
    extends: The script starts a reader for each review
    replies:
      lead:
        - toolCalls: [{ name: eval, args: { code: reviews.length } }]
        - *script
        - *answer
    expect:
      output: Two of the three.
      usage: { agentSessions: 4, agentTurns: 6 }

  - name: One reader fails and the others go on
    extends: The script starts a reader for each review
    replies:
      lead: [*script, { value: "Two, and one could not be read." }]
      agent:reader: [{ error: The server is down. }, { value: true }, { value: true }]
    expect:
      status: complete
      usage: { agentSessions: 4 }
