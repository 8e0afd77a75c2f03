# yaml-language-server: $schema=../../schemas/workflow.schema.json
version: 1
name: invoice-intake
description: Reads a scanned invoice, matches it to its purchase order, and pays it.

input:
  type: object
  required: [scan]
  properties:
    scan: { $ref: "#/schemas/File" }

output:
  type: object
  required: [invoice, outcome]
  properties:
    invoice: { type: string }
    outcome: { enum: [paid, unpaid, unknown-order, mismatch, declined, expired] }

steps:
  - node: agent
    label: invoice
    instructions:
      - { file: house-rules.md }
      - Copy the fields of this invoice as they are printed. The total includes tax.
    state: [scan]
    out: { $ref: "./purchasing.schemas.yaml#/Invoice" }

  - node: tool
    label: order
    tool: purchasing-get
    args: { path: [orders, "{invoice.order}"], accept: [404] }
    out: { $ref: "./purchasing.schemas.yaml#/OrderResponse" }

  - node: end
    label: unknown-order
    when: order.status == 404
    result: { invoice: "{invoice.number}", outcome: unknown-order }

  - node: end
    label: mismatch
    when: invoice.vendor != order.body.vendor || invoice.total > order.body.total
    result: { invoice: "{invoice.number}", outcome: mismatch }

  - node: group
    label: large
    when: invoice.total > 1000
    body:
      - node: ask
        label: approved
        question: Accept invoice {invoice.number} from {invoice.vendor}, for EUR {invoice.total}?
        state: [scan, invoice, order]
        out: { type: boolean }
        deadline: 48h
        default: false
      - node: end
        label: expired
        when: approved$expired
        result: { invoice: "{invoice.number}", outcome: expired }
      - node: end
        label: declined
        when: "!approved"
        result: { invoice: "{invoice.number}", outcome: declined }

  - node: agent
    label: clerk
    instructions:
      - { file: house-rules.md }
      - Pay this invoice, once. If the payment is refused, say so and stop.
    state: [invoice]
    tools: [purchasing-send]
    approve: { tools: [purchasing-send], deadline: 48h }
    maxTurns: 4
    maxToolCalls: 2

  # The outcome comes from the API, and not from what the clerk says.
  - node: tool
    label: payment
    tool: purchasing-get
    args: { path: [payments, "{invoice.number}"], accept: [404] }

  - node: end
    label: unpaid
    when: payment.status == 404
    result: { invoice: "{invoice.number}", outcome: unpaid }

result: { invoice: "{invoice.number}", outcome: paid }
