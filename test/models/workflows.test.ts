// Workflows on the fastest trained model, served by Ollama and by llama-server. It is too small to do
// the work well, so these assert only what must hold for any model.
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openHost } from "../../src/adapters/index.js";
import { ROOT } from "../support/cli.js";
import {
  agent,
  expectReplay,
  expectValidEnding,
  flow,
  isUnavailable,
  project,
  REFUND,
  readmeWorkflow,
  SETTINGS,
  useServers,
  watch,
} from "./project.js";
import { FASTEST, MODEL } from "./trained-model.mjs";

/** By llama-server's tokenizer, which is apart from what either server reports. */
async function countTokens({ url }, content) {
  const body = JSON.stringify({ content, parse_special: true });
  const response = await fetch(`${url}/tokenize`, { method: "POST", body });
  return (await response.json()).tokens.length;
}

describe.skipIf(await isUnavailable(FASTEST))(FASTEST, () => {
  const servers = useServers(FASTEST);

  describe.each(["ollama", "llama.cpp"])("on %s", (provider) => {
    it("runs the README's workflow, whose recording replays", async () => {
      const local = await project(servers, provider, readmeWorkflow());
      expectValidEnding(await local.live("run", "refund.yaml", "--set", REFUND));
      await expectReplay(local);
    });

    it("runs the starter project", async () => {
      const local = await project(servers, provider);
      expect(await local.cli("init")).toMatchObject({ code: 0 });
      expectValidEnding(await local.live("run", "support.yaml", "--set", REFUND));
    });

    it("gives probabilities that are measured, and depend on the text", async () => {
      const properties = {
        topic: { description: "What is it about?", enum: ["refund", "delivery"], type: "string" },
        angry: { description: "Is the customer angry?", type: "boolean" },
      };
      const judge = { node: "judge", label: "triage", state: ["text"] };
      const local = await project(
        servers,
        provider,
        flow({ ...judge, out: { type: "object", properties } }),
      );
      const refundShares = [];
      for (const text of ["text=Give me a refund!", "text=When is the delivery?"]) {
        expect(await local.live("run", "flow.json", "--set", text)).toMatchObject({ code: 0 });
        const [{ answers, memo }] = await local.replies();
        const { refund, delivery } = answers.topic.probabilities;
        expect(memo).toEqual({ probabilities: "logprobs" });
        expect(refund + delivery).toBeCloseTo(1, 5);
        for (const share of [refund, delivery, answers.angry.noul, 1 - answers.angry.noul]) {
          expect(share).toBeGreaterThan(0);
        }
        refundShares.push(refund);
      }
      expect(refundShares[0]).not.toBe(refundShares[1]);
    });

    it("counts the tokens that were sent and written", async () => {
      const local = await project(servers, provider, flow(agent("say", "Answer in one word.")));
      const ran = await local.live("run", "flow.json", "--set", "text=The capital of France?");
      const turns = local.requests[0].messages.map(
        ({ role, content }) => `<|im_start|>${role}\n${content}<|im_end|>\n`,
      );
      const [{ value }] = await local.replies();
      expect(ran.json().usage).toMatchObject({
        inputTokens: await countTokens(
          servers["llama.cpp"],
          `${turns.join("")}<|im_start|>assistant\n`,
        ),
        outputTokens: await countTokens(servers["llama.cpp"], `${value}<|im_end|>`),
      });
    });

    it("repeats no request when it resumes", async () => {
      const out = { type: "boolean" };
      const steps = [
        agent("first", "Is it a question?", { out }),
        agent("second", "Is it long?", { out }),
      ];
      const { live, requests } = await project(servers, provider, flow(...steps));
      const stopped = await live("run", "flow.json", "--set", REFUND, "--budget", "agentTurns=1");
      expect([stopped.json().error.code, requests.length]).toEqual(["budget_exhausted", 1]);
      const resumed = await live("resume", "last", "--budget", "agentTurns=2");
      expect(resumed.json()).toMatchObject({ status: "complete", usage: { agentTurns: 2 } });
      expect(requests.map(({ messages }) => messages[0].content.split("\n")[0])).toEqual(
        steps.map(({ instructions }) => instructions),
      );
    });
  });

  it("warns that llama-server drops the tools, which the model's own template has no place for", async () => {
    const step = agent("raining", "Is it raining?", { tools: ["weather"] });
    const local = await project(servers, "llama.cpp", flow(step), { maxOutputTokens: 1 });
    const ran = await local.live("run", "flow.json", "--set", "text=Oslo", "--workspace", ".");
    expect(ran.stderr).toContain("has no place for tools");
  });

  it("refuses a state that Ollama would cut, and sends a long one that fits", async () => {
    const { requests, baseUrl } = await watch(servers.ollama.url);
    const host = await openHost({ config: { providers: { ollama: { baseUrl, ...SETTINGS } } } });
    const ask = (words) =>
      host.agent({
        model: `ollama/${MODEL}`,
        instructions: "Say whether this is a poem.",
        state: " telecommunications".repeat(words),
        out: { type: "boolean" },
        tools: [],
        history: [],
        signal: AbortSignal.timeout(300_000),
      });
    await expect(ask(20_000)).rejects.toMatchObject({ code: "context_overflow" });
    expect(requests).toEqual([]);
    expect((await ask(230)).usage.inputTokens).toBeGreaterThan(230);
  });

  // conda-forge's llama-server is built for old processors, and takes minutes over this one.
  it("runs the vendor review on ollama, and its recording replays", async () => {
    const example = (name) => join(ROOT, "examples/vendor-review", name);
    const local = await project(servers, "ollama", {}, { maxOutputTokens: 600 });
    const input = ["--input", example("input.yaml")];
    expectValidEnding(await local.live("run", example("vendor-review.yaml"), ...input));
    await expectReplay(local);
  });
});
