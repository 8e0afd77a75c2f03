question: Why do customers cancel in their first month?
documents:
  - "Exit interview, a bakery: Importing our products took two weekends, and we gave up halfway."
  - "Exit interview, a bicycle shop: The price was fine, but it never worked with our card reader."
  - "Support summary: 41 of 90 tickets from new customers in March were about the product import."
