- name: items are asked about in batches, and those that reach the bound are kept
  workflow:
    steps: &screen
      node: sift
      label: screen
      items: "{notes}"
      describe: "note {item}"
      state: [topic]
      batch: 2
      keep: { question: relevant, atLeast: 0.7 }
      out: { type: object, properties: { relevant: { type: boolean, description: Is it relevant? } } }
  input: { topic: tides, notes: [a, b, c] }
  replies:
    screen/$batch[0]:
      answers: { item_0.relevant: { type: noul, noul: 0.7 }, item_1.relevant: { type: noul, noul: 0.6 } }
    screen/$batch[1]: { value: { item_2.relevant: true } }
  requests:
    screen/$batch[1]:
      state: { context: { topic: tides }, items: { item_2: note c } }
      questions: { item_2.relevant: { type: noul, instructions: "About items.item_2: Is it relevant?" } }
  expect:
    state:
      screen:
        items: [a, c]
        kept: [0, 2]
        values: [{ relevant: true }, { relevant: true }, { relevant: true }]
        answers: [{ min_confidence: 0.4 }, { min_confidence: 0.2 }, { min_confidence: 1 }]
    usage: { judgeRequests: 2 }

- name: an empty list makes no request
  workflow: { steps: *screen }
  input: { topic: tides, notes: [] }
  calls: []
  expect: { state: { screen: { items: [], kept: [], values: [], answers: [] } } }

- name: one unanswered item fails the node
  workflow: { steps: *screen }
  input: { topic: tides, notes: [a, b] }
  replies:
    screen: { value: { item_0.relevant: true } }
  expect: { error: { code: invalid_reply, address: screen } }
