// The way to Temporal, from its standard environment: TEMPORAL_ADDRESS and the like, or a profile.
import { Client, Connection, NamespaceNotFoundError, ServiceError } from "@temporalio/client";
import { type ClientConnectConfig, loadClientConnectConfig } from "@temporalio/envconfig";
import { DocketError, messageOf } from "../base/errors.js";
import { type Environment, keysIn, redactMessage } from "../base/secrets.js";
import { quote } from "../base/wording.js";
import { readKey } from "../journal/cipher.js";
import { dataConverter } from "./codec.js";

/** What each of Docket's own clients was connected with. Any other goes by the process's variables. */
const environments = new WeakMap<Client, Environment>();

const environmentOf = (client?: Client): Environment =>
  (client && environments.get(client)) ?? process.env;

export const keyIn = (environment: Environment): Uint8Array | undefined =>
  readKey(environment.DOCKET_ENCRYPTION_KEY || undefined);

/** The key that encrypts this client's payloads and files, if there is one. */
export const keyOf = (client?: Client): Uint8Array | undefined => keyIn(environmentOf(client));

const causeOf = (error: unknown, environment: Environment): string =>
  redactMessage(messageOf(error), keysIn(environment));

/** Calls `open` with the environment's settings, and explains a failure to connect. */
export async function reach<T>(
  environment: Environment,
  open: (config: ClientConnectConfig) => Promise<T>,
): Promise<T> {
  let place = "";
  try {
    const config = loadClientConnectConfig({
      overrideEnvVars: environment as Record<string, string>,
    });
    place = ` at ${config.connectionOptions.address ?? "localhost:7233"}`;
    return await open(config);
  } catch (error) {
    throw new DocketError(
      "temporal_unreachable",
      `Cannot reach Temporal${place}: ${causeOf(error, environment)}. Set TEMPORAL_ADDRESS, or start a server with \`temporal server start-dev\`.`,
    );
  }
}

/** Close its `connection` when done. */
export async function connect(environment: Environment = process.env): Promise<Client> {
  const converter = dataConverter(keyIn(environment));
  return reach(environment, async ({ connectionOptions, namespace }) => {
    const connection = await Connection.connect({ ...connectionOptions, connectTimeout: "5s" });
    const client = new Client({ connection, namespace, dataConverter: converter });
    environments.set(client, environment);
    return client;
  });
}

/** With a key set, a caller's client that has no codec of its own must not send plain text. */
export function withKey(client: Client): Client {
  const key = keyOf(client);
  if (!key || client.options.loadedDataConverter.payloadCodecs.length > 0) return client;
  const { loadedDataConverter, ...options } = client.options;
  return new Client({
    ...options,
    connection: client.connection,
    dataConverter: { ...options.dataConverter, ...dataConverter(key) },
  });
}

/** Turns a refusal by the server into an error for a person. */
export async function explained<T>(client: Client, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof ServiceError || error instanceof NamespaceNotFoundError)) throw error;
    const cause = causeOf(error.cause ?? error, environmentOf(client));
    throw new DocketError("temporal_error", `A request to Temporal failed: ${cause}`);
  }
}

/** Lends the work a client from these variables. */
export async function withConnection<T>(
  environment: Environment,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  const client = await connect(environment);
  try {
    return await explained(client, work(client));
  } finally {
    await client.connection.close();
  }
}

/** Lends the caller's own client to the work, or else one from the environment. */
export async function withClient<T>(
  given: Client | undefined,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  return given ? explained(given, work(withKey(given))) : withConnection(process.env, work);
}

/** `id` tells the namespace from one of the same name on another server. */
export async function describeNamespace(client: Client): Promise<{ name: string; id: string }> {
  const { namespace } = client.options;
  const { namespaceInfo } = await client.workflowService
    .describeNamespace({ namespace })
    .catch((error) => {
      throw new DocketError(
        "temporal_error",
        `Cannot use the namespace ${quote(namespace)}: ${causeOf(error, environmentOf(client))}`,
      );
    });
  return { name: namespace, id: namespaceInfo?.id || namespace };
}
