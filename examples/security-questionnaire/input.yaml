questionnaire: |
  Hello,

  Before we renew, our procurement team needs the following by Friday.

  1. Is our data encrypted at rest, and in which countries is it kept?
  2. Do your employees have to use MFA?
  3. How often do you run a pentest?
  4. How soon would you tell us about a breach?
  5. Do you carry cyber insurance?

  Thank you.
