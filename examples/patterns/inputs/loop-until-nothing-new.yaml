text: >-
  The pool reopens on Monday, after it's three-week repair. Members recieve two free guest passes,
  which expires in June. Bring all three passes to the front desk on Tuesday, our opening day.
