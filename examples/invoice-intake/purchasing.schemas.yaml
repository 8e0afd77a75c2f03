# Schemas that any workflow on the purchasing API can refer to.
Invoice:
  type: object
  required: [number, vendor, order, total]
  additionalProperties: false
  properties:
    number: { type: string, pattern: "^[A-Za-z0-9]" }
    vendor: { type: string }
    order: { type: string, pattern: "^[A-Za-z0-9]", description: The number of our purchase order. }
    total: { $ref: "#/Euros" }

Euros: { type: number, minimum: 0, description: An amount in euros. }

OrderResponse:
  oneOf:
    - type: object
      required: [status, body]
      properties:
        status: { const: 200 }
        body:
          type: object
          required: [vendor, total]
          properties:
            vendor: { type: string }
            total: { $ref: "#/Euros" }
    - type: object
      required: [status]
      properties:
        status: { const: 404 }
