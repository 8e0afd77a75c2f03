# yaml-language-server: $schema=../../schemas/scenarios.schema.json
workflow: invoice-intake.yaml

rules:
  - name: Nothing above 1,000 is paid unless a person accepted it
    before: clerk
    assert: invoice.total <= 1000 || approved == true
  - name: No more is paid than was ordered
    before: clerk
    assert: invoice.total <= order.body.total
  - { name: The clerk gets an invoice once, once: clerk }

scenarios:
  - name: A large invoice waits for a person
    input: { scan: scan.png }
    replies:
      invoice:
        value: { number: INV-2207, vendor: Example Office Supplies, order: PO-1042, total: 1428 }
      order:
        value: { status: 200, body: { vendor: Example Office Supplies, total: 1500 } }
    expect:
      questions:
        - address: approved
          question: Accept invoice INV-2207 from Example Office Supplies, for EUR 1428?

  - name: It is accepted, and its payment is approved
    extends: A large invoice waits for a person
    replies:
      approved: { value: true }
      clerk:
        - toolCalls:
            - name: purchasing-send
              args: { path: [payments], body: { invoice: INV-2207, order: PO-1042, amount: 1428 } }
        - value: Done.
      approve:purchasing-send: { value: { approved: true } }
      tool:purchasing-send: { value: { status: 201, body: { amount: 1428 } } }
      payment: { value: { status: 200, body: { amount: 1428 } } }
    expect:
      output: { invoice: INV-2207, outcome: paid }

  - name: A refused payment is unpaid, whatever the clerk says
    extends: It is accepted, and its payment is approved
    replies:
      approve:purchasing-send: { value: { approved: false, reason: The goods have not come. } }
      payment: { value: { status: 404, body: null } }
    expect:
      output: { invoice: INV-2207, outcome: unpaid }
      usage: { toolCalls: 2 }

  - name: Nobody approves the payment in time
    extends: A refused payment is unpaid, whatever the clerk says
    replies:
      approve:purchasing-send: { deadline: true }
    expect:
      output: { invoice: INV-2207, outcome: unpaid }

  - name: A small invoice goes straight to the clerk
    extends: It is accepted, and its payment is approved
    replies:
      invoice:
        value: { number: INV-2207, vendor: Example Office Supplies, order: PO-1042, total: 1000 }
      clerk:
        - toolCalls:
            - name: purchasing-send
              args: { path: [payments], body: { invoice: INV-2207, order: PO-1042, amount: 1000 } }
        - value: Done.
    expect:
      output: { invoice: INV-2207, outcome: paid }
      skipped: [large]

  - name: A person declines it
    extends: A large invoice waits for a person
    replies:
      approved: { value: false }
    expect:
      output: { invoice: INV-2207, outcome: declined }

  - name: Nobody answers in 48 hours
    extends: A large invoice waits for a person
    replies:
      approved: { deadline: true }
    expect:
      output: { invoice: INV-2207, outcome: expired }

  - name: There is no such order
    extends: A large invoice waits for a person
    replies:
      order: { value: { status: 404, body: { error: Not found. } } }
    expect:
      output: { invoice: INV-2207, outcome: unknown-order }

  - name: The invoice asks for more than the order
    extends: A large invoice waits for a person
    replies:
      order:
        value: { status: 200, body: { vendor: Example Office Supplies, total: 1400 } }
    expect:
      output: { invoice: INV-2207, outcome: mismatch }
