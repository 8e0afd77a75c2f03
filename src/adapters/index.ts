// `docket/adapters`: the built-in parts of a host. Each loads its SDK when it is first called.
export type { Config } from "../generated/config.js";
export { type HostOptions, type OpenHost, openHost } from "./host.js";
export { chatAgent } from "./models/agent.js";
export type { ChatSettings } from "./models/chat.js";
export { chatJudge } from "./models/chat-judge.js";
export { type SystemOneSettings, systemOneJudge } from "./models/system-one.js";
