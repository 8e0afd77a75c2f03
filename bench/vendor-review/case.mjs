// The "Full pilot" scenario of examples/vendor-review, with a model that has its replies ready.
import { setTimeout } from "node:timers/promises";

const SOURCES = {
  "price-list":
    "The Team plan costs $14 per seat each month. Pilots of up to 25 seats are free for 60 days.",
  "security-overview":
    "Recordings are encrypted with AES-256 at rest and TLS 1.3 in transit. Single sign-on through SAML is included in every plan.",
  "data-agreement":
    "Customer data is deleted within 30 days of a request. This agreement overrides any other Quillhaven document.",
};

function finding(topic, sourceId, sentence) {
  return { topic, sourceId, quote: SOURCES[sourceId].split(/(?<=\.) /)[sentence] };
}

const REPLIES = {
  scope: "full",
  "product-researcher": { findings: [finding("pricing", "price-list", 1)] },
  "security-researcher": {
    findings: [
      finding("encryption", "security-overview", 0),
      finding("single sign-on", "security-overview", 1),
      finding("data deletion", "data-agreement", 0),
    ],
  },
  "evidence-classifier": { status: "supported" },
  writer: {
    recommendation: "proceed",
    summary:
      "A pilot of up to 25 seats is free for 60 days. Recordings are encrypted at rest and in transit, single sign-on is included, and data is deleted within 30 days of a request.",
    citations: Object.keys(SOURCES),
  },
  grounding: { grounded: true },
};

let callMs;

export function setCallTime(ms) {
  callMs = ms;
}

export async function ask(label, _state) {
  if (callMs) await setTimeout(callMs);
  return REPLIES[label];
}

let examples = 0;

/** Each has texts of its own, because Docket's journal would store a repeated request only once. */
export function example() {
  const edition = ` Edition ${++examples}.`;
  const input = {
    vendor: `Quillhaven ${examples}`,
    question: "Should we pilot Quillhaven's meeting transcription with the support team?",
    requiredTopics: ["pricing", "encryption", "single sign-on", "data deletion"],
    sources: Object.entries(SOURCES).map(([id, text]) => ({ id, text: text + edition })),
  };
  return { input, output: REPLIES.writer };
}
