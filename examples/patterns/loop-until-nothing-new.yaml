# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: loop-until-nothing-new
description: A fresh agent proofreads the text again and again, until a pass finds nothing new.

input:
  type: object
  required: [text]
  properties: { text: { type: string } }
steps:
  - { node: code, label: mistakes, code: "() => []" }

  - node: loop
    label: passes
    as: passes
    maxIters: 5
    until: added == 0
    onExhausted: continue
    body:
      - node: agent
        label: proofreader
        instructions: >-
          Find errors of spelling, grammar or consistency in the text that are not yet among the
          known mistakes. Quote the faulty words exactly. Style is not an error, and an empty list is
          a good answer.
        state: { text: "{text}", known: "{mistakes}" }
        as: found
        out:
          type: array
          items:
            type: object
            required: [quote, fix]
            properties: { quote: { type: string, minLength: 1 }, fix: { type: string } }

      # Code decides what is new, so a model that repeats or invents cannot keep the loop going.
      - node: code
        label: merge
        code: |
          ({ text, mistakes, found }) => {
            const all = [...mistakes];
            for (const mistake of found) {
              const isKnown = all.some(({ quote }) => quote === mistake.quote);
              if (!isKnown && text.includes(mistake.quote)) all.push(mistake);
            }
            return { mistakes: all, added: all.length - mistakes.length };
          }
result: { mistakes: "{mistakes}", mayBeMore: "{passes.exhausted}" }
