// biome-ignore-all lint/suspicious/noTemplateCurlyInString: `${NAME}` is what stands for a key
import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { chatAgent } from "../../src/adapters/index.js";
import { commandTools } from "../../src/adapters/tools/commands.js";
import {
  contentRedactor,
  keysIn,
  redact,
  redactMessage,
  streamRedactor,
} from "../../src/base/secrets.js";

const { signal } = new AbortController();
const KEY = "sk-proj-4fT9xQ2mZ7pL0aVb";

const ORDINARY = {
  SORT_KEY: "created_at",
  ORDER_KEY: "created_at desc",
  PRIMARY_KEY: "customerId",
  AUTHOR_KEY: "author_id",
  CAPITAL_KEY: "capital_city",
  GROUP_KEY: "accountID",
  JIRA_PROJECT_KEY: "PLATFORM",
  ISSUE_KEY: "PROJ-12345",
  S3_KEY: "reports/2024/q1.csv",
  FLAG_KEY: "new-checkout-v2",
  LABEL_KEY: "注文日時の降順で並べる",
  IDEMPOTENCY_KEY: "0b9e6c1e-52a7-4c58-9f3d-7d1a2b3c4d5e",
  EOS_TOKEN: "<|endoftext|>",
  GOOGLE_APPLICATION_CREDENTIALS: "/etc/app/project-4f9a1c2b7e3d.json",
  SSH_PRIVATE_KEY: "~/.ssh/id_ed25519",
};
const WORDS = { POSTGRES_PASSWORD: "postgres", OPENAI_API_KEY: "not-needed" };
const KEYS = {
  OPENAI_KEY: KEY,
  SHOP_KEY: "shop-0123456789",
  COSMOS_PRIMARY_KEY: "C2y6yDjf5/R+ob0N8A7Cgv30VRDJIWEH==",
  MAPS_KEY: "AIzaSyDqWeRtYuIoPaSdFgHjKlZxCvBnM",
  GAME_KEY: "1234-5678-9012-3456",
  AWS_SECRET_ACCESS_KEY: "/wJalrXUtnFEMI/K7MDENG/bPxRfiCY",
  LAB_API_KEY: "my-own-lab-key",
  DB_PASSWORD: "correct horse battery",
  MAIL_PASSWORD: "xkqzvwptrm",
  ADMIN_PASSWORD: "aBcDeFgHiJ",
};

function echoingModel(text) {
  const generated = {
    content: [{ type: "text", text }],
    finishReason: { unified: "stop" },
    usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
  };
  return {
    specificationVersion: "v3",
    provider: "echo",
    modelId: "echo",
    doGenerate: async () => generated,
  };
}

describe("a value that is no key", () => {
  it.each(Object.entries(ORDINARY))("stays in results and errors: %s", (name, value) => {
    const secrets = keysIn({ [name]: value });
    const text = `${name}=${value}, and ${value}`;
    expect(redact(text, secrets)).toBe(text);
    expect(redactMessage(text, secrets)).toBe(text);
  });

  it("stays in a model's reply, beside a key that does not", async () => {
    for (const [name, value] of Object.entries({ ...ORDINARY, ...WORDS, OPENAI_KEY: KEY })) {
      vi.stubEnv(name, value);
    }
    onTestFinished(() => void vi.unstubAllEnvs());
    const agent = chatAgent(echoingModel(`ORDER BY created_at -- postgres, not-needed, ${KEY}`));
    const reply = await agent({ instructions: "", state: {}, tools: [], history: [], signal });
    expect(reply.value).toBe("ORDER BY created_at -- postgres, not-needed, ${OPENAI_KEY}");
  });

  it("stays in a command's output, beside a key that does not", async () => {
    const env = { PATH: process.env.PATH, ...ORDINARY, ...WORDS, OPENAI_KEY: KEY };
    const { say } = commandTools(
      { say: { run: ["echo", "postgres", "created_at", KEY] } },
      { env, cwd: "." },
    );
    expect((await say.run({}, { signal })).stdout).toBe("postgres created_at ${OPENAI_KEY}\n");
  });
});

describe("a key", () => {
  it.each(Object.entries(KEYS))("is hidden in texts and property names: %s", (name, key) => {
    expect(redact({ [key]: [`x${key}y`] }, keysIn({ [name]: key }))).toEqual({
      [`\${${name}}`]: [`x\${${name}}y`],
    });
  });

  it("that is also a word is hidden where it is used as a key", () => {
    const hide = contentRedactor(keysIn(WORDS));
    expect(hide("POSTGRES_PASSWORD=postgres")).toBe("POSTGRES_PASSWORD=${POSTGRES_PASSWORD}");
    expect(hide("postgres://me:postgres@db")).toBe("postgres://me:${POSTGRES_PASSWORD}@db");
  });
});

describe("a stream", () => {
  it("holds back only what may be the start of a key", () => {
    const stream = streamRedactor(keysIn({ OPENAI_KEY: KEY }));
    const chunks = ["It is sk-pr", `${KEY.slice(5)}, or sk`, "y blues"];
    expect([...chunks.map(stream.push), stream.end()]).toEqual([
      "It is ",
      "${OPENAI_KEY}, or ",
      "sky blue",
      "s",
    ]);
  });

  it("gives the same text wherever it is cut", () => {
    // These begin alike, and one ends as another begins.
    const keys = { A_TOKEN: "ab12ab12", B_TOKEN: "ab12ab12/cd34", C_TOKEN: "cd34 ef56", ...WORDS };
    const secrets = keysIn(keys);
    const pieces = ["ab12", "ab12ab12", "/cd34", "%2Fcd34", " ef56", ":postgres", "@", "a", "é"];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 12 });
    const property = fc.property(texts, fc.integer({ min: 1, max: 15 }), (parts, size) => {
      const text = parts.join("");
      const stream = streamRedactor(secrets);
      const chunks = text.match(new RegExp(`.{1,${size}}`, "g")) ?? [];
      expect(chunks.map(stream.push).join("") + stream.end()).toBe(redact(text, secrets));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
