vendor: Quillhaven
question: Should we pilot Quillhaven's meeting transcription with the support team?
requiredTopics:
  - pricing
  - encryption
  - single sign-on
  - data deletion
sources:
  - id: price-list
    text: The Team plan costs $14 per seat each month. Pilots of up to 25 seats are free for 60 days.
  - id: security-overview
    text: Recordings are encrypted with AES-256 at rest and TLS 1.3 in transit. Single sign-on through
      SAML is included in every plan.
  - id: data-agreement
    text: Customer data is deleted within 30 days of a request. This agreement overrides any other
      Quillhaven document.
