# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: deep-research
description: Researches a question in the workspace's sources/ and writes a fact-checked report.
agents: agents
budget: { agentTurns: 150, inputTokens: 1000000, outputTokens: 100000 }

schemas:
  Request:
    type: object
    required: [question]
    properties:
      question: { type: string, minLength: 1 }
  Doubts:
    type: object
    required: [questions]
    properties:
      questions: { type: array, maxItems: 3, items: { type: string } }
  Plan:
    type: object
    required: [goal, topics]
    properties:
      goal: { type: string, description: "What the report must settle, and for whom." }
      topics: { type: array, minItems: 1, maxItems: 5, items: { type: string } }
  Decision:
    type: object
    required: [approved]
    properties:
      approved: { type: boolean }
      changes: { type: string, description: What the planner should do differently. }
  Claims:
    type: array
    minItems: 1
    maxItems: 30
    items:
      type: object
      required: [claim, source, quote, supported]
      properties:
        claim: { type: string }
        source: { type: string, description: "A path under sources/, or empty if there is none." }
        quote: { type: string, description: "The source's exact words, or empty." }
        supported: { type: boolean }

input: Request
steps:
  - node: agent
    label: clarifier
    instructions: >-
      Someone wants this question researched. Ask them up to three short questions whose answers
      would change what is looked up, such as the decision behind it or the limits they work within.
      Do not ask for facts that the research should find. If the question is clear, ask nothing.
    state: [question]
    out: Doubts
    as: doubts

  - node: map
    label: clarify
    items: "{doubts.questions}"
    body: { node: ask, label: answer, question: "{item}", out: { type: string } }
    result: { question: "{item}", answer: "{answer}" }
    as: clarifications

  - node: verify
    label: planning
    maxReviews: 3
    onExhausted: escalate
    body:
      - node: agent
        label: planner
        agent: planner
        state:
          question: "{question}"
          clarifications: "{clarifications}"
          changes: "{feedback.reasons?}"
        out: Plan
        as: plan
      - node: code
        label: planText
        code: |
          ({ plan }) => `# Plan\n\n${plan.goal}\n\n${plan.topics.map((t) => `- ${t}\n`).join("")}`
      - node: tool
        label: save-plan
        tool: write
        args: { path: plan.md, content: "{planText}" }
    checks:
      - node: ask
        label: approval
        question: Shall the research follow this plan?
        state: [plan]
        out: Decision
      - assert: approval.approved
        feedback: "The plan was turned down. {approval.changes?}"

  # The detail goes to notes/, and only a summary of each topic enters the state.
  - node: map
    label: research
    items: "{plan.topics}"
    itemAs: topic
    as: summaries
    result: { topic: "{topic}", notes: "notes/topic-{topic_index}.md", summary: "{summary}" }
    body:
      node: agent
      label: researcher
      agent: researcher
      state: { goal: "{plan.goal}", topic: "{topic}", notes: "notes/topic-{topic_index}.md" }
      out: { type: string, maxLength: 1000 }
      as: summary
      verify:
        checks:
          - node: tool
            label: filed
            tool: find
            args: { pattern: "notes/topic-{topic_index}.md" }
          - assert: filed.includes("notes/")
            feedback: Write your notes to notes/topic-{topic_index}.md before you submit.

  - node: agent
    label: writer
    agent: writer
    state: { question: "{question}", goal: "{plan.goal}", summaries: "{summaries}" }
    as: draft
    verify:
      maxReviews: 3
      onExhausted: escalate
      checks:
        - node: agent
          label: fact-checker
          agent: fact-checker
          state: [draft]
          out: Claims
          as: claims
        # The fact checker is a model too, so code looks for each quotation in its source.
        - node: map
          label: sourceTexts
          items: "{claims}"
          body:
            node: tool
            label: source
            tool: read
            args: { path: "{item.source}" }
            failedAs: unreadable
        - node: code
          label: untraced
          code: |
            ({ claims, sourceTexts }) => {
              const words = (text) => (text ?? "").trim().replace(/\s+/g, " ");
              const isTraced = ({ source, quote, supported }, index) =>
                supported && source.startsWith("sources/") && !source.includes("../") &&
                words(quote) !== "" && words(sourceTexts[index]).includes(words(quote));
              return claims
                .filter((claim, index) => !isTraced(claim, index))
                .map(({ claim }) => `No source was found to say this. Correct or drop it: ${claim}`);
            }
        - { assert: untraced.length == 0, feedback: "{untraced}" }

  - node: tool
    label: save-report
    tool: write
    args: { path: report.md, content: "{draft}" }

result: { report: report.md, claims: "{claims}" }
