// Where a provider is and what lets us in: its address, key, headers and cloud account.
import { DocketError } from "../../base/errors.js";
import { getOwn, mapValues } from "../../base/json.js";
import { type Environment, type Hidden, keysIn, valuesIn } from "../../base/secrets.js";
import { quote } from "../../base/wording.js";
import type { Provider } from "../../generated/config.js";
import { expand } from "../variables.js";
import type { BuiltIn, ProviderType } from "./built-in.js";

/** Sent where no key is set. Given none, an SDK would send its own service's key to any server. */
export const NO_KEY = "none";

/** A provider's settings, and the model that needs them. */
export interface Target {
  name: string;
  providerName: string;
  type: ProviderType;
  provider: Provider;
  builtIn?: BuiltIn;
  env: Environment;
}

interface CloudAccount {
  region?: string;
  project?: string;
  accessKeyId?: string;
  secretAccessKey?: string;
  sessionToken?: string;
  accessToken?: string;
  /** Absent for the credentials that Google's library finds by itself. */
  keyFile?: string;
}

export interface Access {
  /** Empty where the SDK works it out from `cloud`. */
  baseUrl: string;
  apiKey: string;
  keyVariable?: string;
  headers: Record<string, string>;
  cloud: CloudAccount;
  secrets: Hidden;
}

const variable = (env: Environment, ...names: string[]): string | undefined =>
  names.map((name) => getOwn(env, name)?.trim()).find(Boolean);

function lacks({ name }: Target, code: string, what: string, advice: string): never {
  throw new DocketError(code, `The model ${name} needs ${what}. Set ${advice}.`);
}

const setting = ({ name, env }: Target, text: string | undefined): string | undefined =>
  text && expand(text, env, `The model ${name}`, {});

/** Some clients want `/v1` in the address and others add it, so people write it both ways. */
function normalUrl(address: string, { type, providerName }: Target): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    const message = `The base URL of the provider ${quote(providerName)} must start with http:// or https://, and hold no password or query.`;
    throw new DocketError("invalid_config", message);
  }
  const base = url.href.replace(/\/+$/, "");
  const root = base.replace(/\/v1$/, "");
  const isBare = url.pathname === "/";
  switch (type) {
    case "system-one":
      return root;
    case "anthropic":
      return `${root}/v1`;
    case "azure":
      return isBare || root.endsWith("/openai")
        ? `${root.replace(/\/openai$/, "")}/openai/v1`
        : base;
    case "gemini":
      return isBare ? `${base}/v1beta` : base.replace(/\/openai$/, "");
    case "bedrock":
    case "vertex":
      return base;
    default:
      return isBare ? `${root}/v1` : base;
  }
}

function addressOf(target: Target): string {
  const { type, provider, builtIn, env } = target;
  const address = provider.baseUrl
    ? setting(target, provider.baseUrl)
    : builtIn && (variable(env, `${builtIn.prefix}_BASE_URL`) ?? builtIn.baseUrl);
  if (address !== undefined) return normalUrl(address, target);
  if (type !== "azure") return "";
  const resource =
    variable(env, "AZURE_RESOURCE_NAME") ??
    lacks(target, "invalid_config", "an address", "AZURE_RESOURCE_NAME, or the provider's baseUrl");
  if (!/^[\w-]+$/.test(resource)) {
    const message = `AZURE_RESOURCE_NAME must be only the resource's name, as in https://<name>.openai.azure.com. For a whole address, set AZURE_BASE_URL.`;
    throw new DocketError("invalid_config", message);
  }
  return normalUrl(`https://${resource}.openai.azure.com`, target);
}

function awsAccount(target: Target, hasKey: boolean): CloudAccount {
  const { env, provider } = target;
  const region =
    setting(target, provider.region) ?? variable(env, "AWS_REGION", "AWS_DEFAULT_REGION");
  if (!region && !(hasKey && addressOf(target))) {
    lacks(target, "invalid_config", "a region", "AWS_REGION, or the provider's region");
  }
  if (hasKey) return { region };
  const accessKeyId = variable(env, "AWS_ACCESS_KEY_ID");
  const secretAccessKey = variable(env, "AWS_SECRET_ACCESS_KEY");
  if (!accessKeyId || !secretAccessKey) {
    const advice = "AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
    lacks(target, "missing_key", "credentials", advice);
  }
  return { region, accessKeyId, secretAccessKey, sessionToken: variable(env, "AWS_SESSION_TOKEN") };
}

function googleAccount(target: Target, hasKey: boolean): CloudAccount {
  const { env, provider, name } = target;
  // Vertex takes an API key only for Google's own models.
  if (hasKey && !name.includes("/claude")) return {};
  const project =
    setting(target, provider.project) ??
    variable(env, "GOOGLE_VERTEX_PROJECT", "GOOGLE_CLOUD_PROJECT") ??
    lacks(
      target,
      "invalid_config",
      "a project",
      "GOOGLE_VERTEX_PROJECT, or the provider's project",
    );
  return {
    project,
    region: setting(target, provider.region) ?? variable(env, "GOOGLE_VERTEX_LOCATION") ?? "global",
    accessToken: variable(env, "GOOGLE_VERTEX_ACCESS_TOKEN"),
    keyFile: variable(env, "GOOGLE_APPLICATION_CREDENTIALS"),
  };
}

/** The types that can sign in with a cloud account in place of a key. */
const ACCOUNTS: Partial<Record<ProviderType, typeof awsAccount>> = {
  bedrock: awsAccount,
  vertex: googleAccount,
};

function keyVariableOf({ type, provider, builtIn }: Target): string | undefined {
  if (provider.apiKeyEnv) return provider.apiKeyEnv;
  // With a key, Vertex would ignore the project that is to pay and the region that data must stay in.
  if (type === "vertex" && (provider.project || provider.region)) return undefined;
  if (type === "bedrock") return "AWS_BEARER_TOKEN_BEDROCK";
  return builtIn && `${builtIn.prefix}_API_KEY`;
}

/** `fetch` would refuse such a value with a message that quotes it. */
function checkSendable(values: Environment): void {
  const [name] = Object.entries(values).find(([, value = ""]) => /[^ -~]/.test(value)) ?? [];
  if (name === undefined) return;
  const message = `${name} holds a line break or another character that HTTP cannot carry.`;
  throw new DocketError("invalid_config", message);
}

/** Throws a `DocketError` that says what to set, if something is missing. */
export function accessTo(target: Target): Access {
  const { name, type, provider, builtIn, env } = target;
  const baseUrl = addressOf(target);
  const keyVariable = keyVariableOf(target);
  const key = variable(env, keyVariable ?? "");
  const accountOf = ACCOUNTS[type];
  if (keyVariable && !key && (provider.apiKeyEnv || !(builtIn?.isLocal || accountOf))) {
    lacks(target, "missing_key", "a key", `${keyVariable} in the environment or in .env`);
  }
  const cloud = accountOf?.(target, key !== undefined) ?? {};
  const own = {
    ...(keyVariable && { [keyVariable]: key }),
    ...(cloud.secretAccessKey && { AWS_SECRET_ACCESS_KEY: cloud.secretAccessKey }),
    ...(cloud.sessionToken && { AWS_SESSION_TOKEN: cloud.sessionToken }),
    ...(cloud.accessToken && { GOOGLE_VERTEX_ACCESS_TOKEN: cloud.accessToken }),
  };
  const used: Environment = {};
  const headers = mapValues(provider.headers ?? {}, (value) =>
    expand(value, env, `The model ${name}`, used).trim(),
  );
  checkSendable({ ...own, ...headers });
  return {
    baseUrl,
    apiKey: key ?? NO_KEY,
    keyVariable: key || !accountOf ? keyVariable : undefined,
    headers,
    cloud,
    secrets: new Map([...keysIn(headers), ...keysIn(used), ...valuesIn(own)].filter(([it]) => it)),
  };
}
