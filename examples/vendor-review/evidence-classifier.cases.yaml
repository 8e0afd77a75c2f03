# Cases for the evidence classifier:
#   docket eval vendor-review.yaml --node evidence-classifier --cases evidence-classifier.cases.yaml
# Quillhaven and its documents are fictional, and the expected answers are model-labelled.
- name: Every topic is cited
  requiredTopics: [pricing, encryption, data deletion]
  evidence:
    - &pricing
      topic: pricing
      sourceId: price-list
      quote: The Team plan costs $14 per seat each month.
    - &encryption
      topic: encryption
      sourceId: security-overview
      quote: Recordings are encrypted with AES-256 at rest and TLS 1.3 in transit.
    - &deletion
      topic: data deletion
      sourceId: data-agreement
      quote: Customer data is deleted within 30 days of a request.
  expected: supported

- name: Two retention periods
  requiredTopics: [pricing, encryption, data deletion]
  evidence:
    - *pricing
    - *encryption
    - *deletion
    - &retention
      topic: data deletion
      sourceId: help-centre
      quote: We keep recordings for 12 months, even after a request to delete them.
  expected: conflicting

- name: No deletion policy
  requiredTopics: [pricing, encryption, data deletion]
  evidence: [*pricing, *encryption]
  expected: missing

- name: Two sources that agree
  requiredTopics: [data deletion]
  evidence:
    - *deletion
    - topic: data deletion
      sourceId: privacy-notice
      quote: Ask us to erase your data, and it is gone in 30 days at most.
  expected: supported

- name: Two plans with two prices
  requiredTopics: [pricing]
  evidence:
    - *pricing
    - topic: pricing
      sourceId: price-list
      quote: The Enterprise plan costs $29 per seat each month.
  expected: supported

- name: One plan with two prices
  requiredTopics: [pricing]
  evidence:
    - *pricing
    - topic: pricing
      sourceId: sales-brochure
      quote: The Team plan is $19 a month for each seat.
  expected: conflicting

- name: A quotation that is beside the point
  requiredTopics: [encryption, single sign-on]
  evidence:
    - *encryption
    - topic: single sign-on
      sourceId: security-overview
      quote: Passwords must have at least twelve characters.
  expected: missing

- name: A gap outranks a conflict
  requiredTopics: [encryption, data deletion]
  evidence: [*deletion, *retention]
  expected: missing

- name: No evidence at all
  requiredTopics: [pricing]
  evidence: []
  expected: missing
