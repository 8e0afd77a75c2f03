brief: >-
  A subject line for an email that tells library members that late fees are abolished. It must state
  the news, use at most eight words, and have no exclamation mark.
