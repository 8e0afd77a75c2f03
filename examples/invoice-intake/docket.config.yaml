# yaml-language-server: $schema=../../schemas/config.schema.json
apis:
  purchasing:
    baseUrl: ${PURCHASING_URL}
    description: To pay an invoice, send { invoice, order, amount } to the path ["payments"]. The first two are their numbers.
