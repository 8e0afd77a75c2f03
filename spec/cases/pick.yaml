- name: the judge chooses one described item
  workflow:
    steps: &pick
      node: pick
      label: best
      items: "{plans}"
      describe: "{item.name} at {item.price}"
      instructions: Which is cheapest?
      allowNone: true
  input: &plans { plans: [{ name: Team, price: 14 }, { name: Solo, price: 9 }] }
  replies:
    best: { value: item_1 }
  requests:
    best:
      questions:
        pick:
          instructions: Which is cheapest?
          criteria: { item_0: Team at 14, item_1: Solo at 9, none: None of these. }
  expect:
    state:
      best: { index: 1, item: { name: Solo, price: 9 }, none: false, option: Solo at 9 }
      best$answers: { weakest: pick }

- name: with allowNone it may choose nothing
  workflow: { steps: *pick }
  input: *plans
  replies:
    best: { value: none }
  expect: { state: { best: &nothing { index: null, item: null, none: true, option: null } } }

- name: an empty list makes no request
  workflow: { steps: *pick }
  input: { plans: [] }
  calls: []
  expect: { state: { best: *nothing } }

- name: without allowNone an empty list fails
  workflow:
    steps: { node: pick, label: best, items: "{plans}", describe: "{item}", instructions: Which? }
  input: { plans: [] }
  expect: { error: { code: no_items, address: best } }
