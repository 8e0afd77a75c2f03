# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: lead-writes-fan-out
description: A lead agent writes a script that sends each review to a subagent and adds up the results.
agents: agents

input:
  type: object
  required: [question, reviews]
  properties:
    question: { type: string }
    reviews: { type: array, maxItems: 500, items: { type: string } }
steps:
  node: agent
  label: lead
  instructions: |
    Answer the question about these customer reviews. Do not count by eye. Decide what must be known
    about each review, then write one script for `eval` that:

    1. maps over `state.reviews`, calling `task({ agent: "reader", description, responseSchema })`
       with your question and the review's text in the description;
    2. waits with `Promise.allSettled`, and keeps the results in a variable;
    3. ends in an expression that gives the totals and the number of tasks that failed.

    You have one task for each review. If the totals need correcting, use the variable again. Give
    the answer with its figures, and say how many reviews could not be read.
  state: [question, reviews]
  tools: [eval]
  delegates: [reader]
  maxTasks: 500
  maxTurns: 6
result: "{lead}"
