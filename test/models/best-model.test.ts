// What only the best of the trained models can do: call a tool, and get a workflow right.
// It writes a few tokens a second, so the prompts and the replies are short.
// It is a download of 3.4 GB, so these run only with DOCKET_TEST_BEST_MODEL=1.
import { describe, expect, it } from "vitest";
import {
  agent,
  expectReplay,
  flow,
  isUnavailable,
  project,
  REFUND,
  readmeWorkflow,
  useServers,
} from "./project.js";
import { BEST } from "./trained-model.mjs";

const HOST = `export default {
  tools: {
    forecast: {
      description: "Gives the current weather in a city.",
      parameters: { type: "object", required: ["city"], properties: { city: { type: "string" } } },
      run: ({ city }) => \`Rain and 7 degrees in \${city}.\`,
    },
  },
};`;

describe.skipIf(!process.env.DOCKET_TEST_BEST_MODEL || (await isUnavailable(BEST)))(BEST, () => {
  const servers = useServers(BEST, { takesTools: true });

  it.each(["ollama", "llama.cpp"])(
    "calls a tool on %s, and answers from its result",
    async (provider) => {
      const step = agent("warmth", "Answer the question. Look the weather up first.", {
        tools: ["forecast"],
        out: { type: "object", required: ["degrees"], properties: { degrees: { type: "number" } } },
      });
      const local = await project(servers, provider, { ...flow(step), "host.mjs": HOST });
      const question = "text=How warm is it in Oslo?";
      const ran = await local.live("run", "flow.json", "--set", question, "--host", "host.mjs");
      const replies = await local.replies();
      expect(replies[0].toolCalls).toMatchObject([{ name: "forecast", args: { city: "Oslo" } }]);
      expect(ran.json()).toMatchObject({
        status: "complete",
        state: { warmth: { degrees: 7 } },
        usage: { toolCalls: 1 },
      });
      expect(ran.stderr).not.toContain("warning: ");
      await expectReplay(local);
    },
  );

  it("takes the README's workflow to a reply, on ollama", async () => {
    const local = await project(servers, "ollama", readmeWorkflow());
    const ran = await local.live("run", "refund.yaml", "--set", REFUND);
    expect(ran.json()).toMatchObject({
      status: "complete",
      output: expect.stringMatching(/refund/i),
    });
  });
});
