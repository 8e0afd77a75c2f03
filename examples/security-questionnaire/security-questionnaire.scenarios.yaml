# yaml-language-server: $schema=../../schemas/scenarios.schema.json
workflow: security-questionnaire.yaml
rules:
  - name: no question is lost
    atEnd: complete
    assert: answered.length + needsPerson.length == plan.questions.length + plan.leftOver.length
  - name: a question is rephrased only after a miss
    before: rephraser
    assert: finding?.found == false
  - name: planned questions get a table
    atEnd: complete
    assert: plan.questions.length == 0 || table != null
scenarios:
  - name: Answered from a policy
    input: { questionnaire: How often do you run a pentest? }
    replies:
      planner: { value: { questions: [How often is a pentest run?], leftOver: [] } }
      answerer:
        - toolCalls: [{ name: grep, args: { pattern: attack, ignoreCase: true } }]
        - &found
          value:
            answer: Once a year.
            file: incidents.md
            quote: a simulated attack on the product once a year
            found: true
      tool:grep: { value: "incidents.md:6:An outside firm carries out a simulated attack" }
      policy:
        value: |
          An outside firm carries out a simulated attack
          on the product once a year.
      writer: { value: "| How often is a pentest run? | Once a year. | incidents.md |" }
    expect:
      output:
        table: "| How often is a pentest run? | Once a year. | incidents.md |"
        answered: &answered
          - { question: How often is a pentest run?, answer: Once a year., source: incidents.md }
        needsPerson: []
      skipped: [rephraser]

  - name: Answered once rephrased
    extends: Answered from a policy
    replies:
      answerer:
        - &not-found
          value: { answer: I tried pentest., file: "", quote: "", found: false }
        - *found
      rephraser: { value: How often is a penetration test or simulated attack carried out? }
    expect:
      state: { answered: *answered, needsPerson: [] }
      usage: { agentSessions: 5 }

  - name: No policy answers it
    description: The question is tried twice and no more.
    extends: Answered once rephrased
    replies:
      answerer: *not-found
      writer: &follow-up
        value: "| How often is a pentest run? | Our security team will follow up. | |"
    expect:
      state:
        answered: []
        needsPerson: [{ question: How often is a pentest run?, reason: No policy answers it. }]
      usage: { agentSessions: 5 }

  - name: A wrong path is corrected
    extends: Answered from a policy
    replies:
      answerer:
        - value: { answer: Once a year., file: testing.md, quote: once a year, found: true }
        - *found
      research[0]/attempts[0]/answerer/$review[0]/policy: { error: There is no such file. }
    expect:
      state: { answered: *answered, needsPerson: [] }

  - name: An invented quotation
    description: It goes back once, and then the question is left to a person.
    extends: Answered from a policy
    replies:
      answerer:
        value: { answer: Monthly., file: incidents.md, quote: We test every month., found: true }
      writer: *follow-up
    expect:
      state:
        answered: []
        needsPerson:
          - question: How often is a pentest run?
            reason: "The search failed: reviews_exhausted."

  - name: One search fails, and one question is left over
    extends: Answered from a policy
    replies:
      planner:
        value:
          questions: [Is MFA required?, How often is a pentest run?]
          leftOver: [Do you carry cyber insurance?]
      research[0]/attempts[0]/answerer: { error: { code: context_overflow } }
    expect:
      state:
        answered: *answered
        needsPerson:
          - { question: Is MFA required?, reason: "The search failed: context_overflow." }
          - { question: Do you carry cyber insurance?, reason: It came after the first 8. }

  - name: No questions
    input: { questionnaire: "Thank you, that is all we needed." }
    replies:
      planner: { value: { questions: [], leftOver: [] } }
    expect:
      output: { table: null, answered: [], needsPerson: [] }
      skipped: [answerer, writer]
