ticket: |
  Shipping is charged when it should not be

  The shop promises free shipping on orders of $50 or more, but an order of exactly $50.00 comes to
  $54.95. An empty basket also shows a total of $4.95, where it should show nothing to pay.
