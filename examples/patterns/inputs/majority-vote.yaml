claim: The new checkout page doubled our sales.
evidence: >-
  The new page went live on 1 December. There were 410 orders from 20,500 visits in November, and 820
  orders from 39,000 visits in December. A holiday discount ran throughout December.
