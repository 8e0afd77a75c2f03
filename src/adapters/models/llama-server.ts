// llama-server leaves a request's tools out, and says nothing, if the model's chat template has no
// place for them. Older versions put them in a prompt of their own, so this is no reason to fail.
import { member, valueAt } from "../../base/json.js";
import type { Endpoint } from "./providers.js";
import { parseJson } from "./reply-text.js";
import type { Fetch } from "./transport.js";

/** A `fetch` that asks llama-server, once, whether the model can be shown tools, and warns if not. */
export function withToolsCheck(base: Fetch, { name, baseUrl }: Endpoint): Fetch {
  let isChecked = false;

  async function check({ headers, signal }: RequestInit = {}): Promise<void> {
    const response = await base(`${baseUrl.replace(/\/v1$/, "")}/props`, { headers, signal });
    const abilities = member(parseJson(await response.text()), "chat_template_caps");
    if (valueAt(abilities, ["supports_tools"]) !== false) return;
    process.emitWarning(
      `The chat template of ${name} has no place for tools, so the model may never see them. Start llama-server with a --chat-template-file that has, or use another model.`,
      "DocketWarning",
    );
  }

  return async (input, init) => {
    const response = await base(input, init);
    if (isChecked || response.headers.get("server") !== "llama.cpp") return response;
    if (!member(parseJson(String(init?.body)), "tools")) return response;
    isChecked = true;
    // The reply is good whether or not the server says what it can do.
    await check(init).catch(() => {});
    return response;
  };
}
