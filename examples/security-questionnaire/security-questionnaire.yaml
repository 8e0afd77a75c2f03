# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: security-questionnaire
description: Answers a customer's security questions from a folder of policies, and lists the rest.
agents: agents

schemas:
  Request:
    type: object
    required: [questionnaire]
    properties:
      questionnaire: { type: string, description: The customer's message as it arrived. }
  Plan:
    type: object
    required: [questions, leftOver]
    properties:
      questions: { type: array, maxItems: 8, items: { type: string, minLength: 1 } }
      leftOver:
        type: array
        description: The questions after the eighth, if there are any.
        items: { type: string }
  Finding:
    type: object
    required: [answer, file, quote, found]
    properties:
      answer: { type: string, description: "The answer, or else what you searched for in vain." }
      file: { type: string, description: The path of the policy. Empty if nothing was found. }
      quote: { type: string, description: The policy's exact words. Empty if nothing was found. }
      found: { type: boolean, description: Whether the quotation answers the question. }

input: Request
steps:
  - node: agent
    label: planner
    agent: planner
    state: [questionnaire]
    out: Plan
    as: plan

  # Each question has its own session, and only its finding leaves the map.
  - node: map
    label: research
    items: "{plan.questions}"
    itemAs: question
    itemErrorsAs: failures
    as: findings
    result: "{finding}"
    body:
      node: loop
      label: attempts
      maxIters: 2
      indexAs: attempt
      until: finding.found
      onExhausted: continue
      body:
        - node: agent
          label: rephraser
          when: attempt > 0
          instructions: >-
            A keyword search of our security policies did not answer this question. Ask the same
            thing again in the words that a policy would use: spell out abbreviations and add the
            usual synonyms. Reply with the new question alone.
          state: { question: "{question}", firstTry: "{finding.answer?}" }
          as: rephrased
        - node: agent
          label: answerer
          agent: answerer
          state: [question, rephrased?]
          out: Finding
          as: finding
          verify:
            checks:
              # A check may not fail, but a node inside one may: a wrong path is only a rejection.
              - node: group
                label: look-up
                when: finding.found
                body:
                  node: tool
                  label: policy
                  tool: read
                  args: { path: "{finding.file}" }
                  failedAs: unreadable
              - node: code
                label: quoted
                code: |
                  ({ finding, policy }) => {
                    const words = (text) => (text ?? "").trim().replace(/\s+/g, " ");
                    return words(finding.quote) !== "" && words(policy).includes(words(finding.quote));
                  }
              - assert: quoted || !finding.found
                feedback: "That quotation was not found in {finding.file}. Check the path and the words."

  - node: code
    label: separate
    code: |
      ({ plan, findings, failures }) => {
        const answered = [];
        const needsPerson = [];
        plan.questions.forEach((question, index) => {
          const finding = findings[index];
          const failure = failures.find(({ item_index }) => item_index === index);
          if (failure) needsPerson.push({ question, reason: `The search failed: ${failure.code}.` });
          else if (!finding.found) needsPerson.push({ question, reason: "No policy answers it." });
          else answered.push({ question, answer: finding.answer, source: finding.file });
        });
        for (const question of plan.leftOver) {
          needsPerson.push({ question, reason: "It came after the first 8." });
        }
        return { answered, needsPerson };
      }

  - node: agent
    label: writer
    when: plan.questions.length > 0
    agent: writer
    state: [answered, needsPerson]
    as: table

result: { table: "{table?}", answered: "{answered}", needsPerson: "{needsPerson}" }
