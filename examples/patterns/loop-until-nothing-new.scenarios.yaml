# yaml-language-server: $schema=../../schemas/scenarios.schema.json
workflow: loop-until-nothing-new.yaml
rules:
  - name: it stops only when nothing is new, or at its bound
    atEnd: complete
    assert: added == 0 || passes.exhausted
  - { name: no pass follows an empty one, before: proofreader, assert: added != 0 }
scenarios:
  - name: Repeats and inventions end the search
    input: { text: "Members recieve two passes, which expires in June." }
    replies:
      proofreader:
        - value: [&spelling { quote: recieve, fix: receive }]
        - value: [&grammar { quote: which expires, fix: which expire }]
        - value: [*spelling, { quote: Juen, fix: June }]
    expect:
      output: { mistakes: [*spelling, *grammar], mayBeMore: false }

  - name: The fifth pass still finds something
    input: { text: teh adn taht wiht fro }
    replies:
      proofreader:
        - value: [{ quote: teh, fix: the }]
        - value: [{ quote: adn, fix: and }]
        - value: [{ quote: taht, fix: that }]
        - value: [{ quote: wiht, fix: with }]
        - value: [{ quote: fro, fix: for }]
    expect:
      state: { passes: { rounds: 5, exhausted: true } }
