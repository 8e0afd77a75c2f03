// The way to Temporal, from its standard environment: TEMPORAL_ADDRESS and the like, or a profile.
import { Client, Connection, NamespaceNotFoundError, ServiceError } from "@temporalio/client";
import { type ClientConnectConfig, loadClientConnectConfig } from "@temporalio/envconfig";
import { DocketError, messageOf } from "../base/errors.js";
import { keysIn, redactMessage } from "../base/secrets.js";
import { quote } from "../base/wording.js";
import { dataConverter, isEncrypting } from "./codec.js";

const causeOf = (error: unknown): string => redactMessage(messageOf(error), keysIn(process.env));

/** Calls `open` with the environment's settings, and explains a failure to connect. */
export async function reach<T>(open: (config: ClientConnectConfig) => Promise<T>): Promise<T> {
  let place = "";
  try {
    const config = loadClientConnectConfig();
    place = ` at ${config.connectionOptions.address ?? "localhost:7233"}`;
    return await open(config);
  } catch (error) {
    throw new DocketError(
      "temporal_unreachable",
      `Cannot reach Temporal${place}: ${causeOf(error)}. Set TEMPORAL_ADDRESS, or start a server with \`temporal server start-dev\`.`,
    );
  }
}

/** Close its `connection` when done. */
export async function connect(): Promise<Client> {
  const converter = dataConverter();
  return reach(async ({ connectionOptions, namespace }) => {
    const connection = await Connection.connect({ ...connectionOptions, connectTimeout: "5s" });
    return new Client({ connection, namespace, dataConverter: converter });
  });
}

/** With a key set, a caller's client that has no codec of its own must not send plain text. */
export function withKey(client: Client): Client {
  if (!isEncrypting() || client.options.loadedDataConverter.payloadCodecs.length > 0) return client;
  const { loadedDataConverter, ...options } = client.options;
  return new Client({
    ...options,
    connection: client.connection,
    dataConverter: { ...options.dataConverter, ...dataConverter() },
  });
}

/** Turns a refusal by the server into an error for a person. */
export async function explained<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof ServiceError || error instanceof NamespaceNotFoundError)) throw error;
    const cause = causeOf(error.cause ?? error);
    throw new DocketError("temporal_error", `A request to Temporal failed: ${cause}`);
  }
}

/** Lends the caller's own client to the work, or else one from the environment. */
export async function withClient<T>(
  given: Client | undefined,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  const client = given ? withKey(given) : await connect();
  try {
    return await explained(work(client));
  } finally {
    if (!given) await client.connection.close();
  }
}

/** `id` tells the namespace from one of the same name on another server. */
export async function describeNamespace({
  workflowService,
  options,
}: Client): Promise<{ name: string; id: string }> {
  const { namespace } = options;
  const { namespaceInfo } = await workflowService
    .describeNamespace({ namespace })
    .catch((error) => {
      throw new DocketError(
        "temporal_error",
        `Cannot use the namespace ${quote(namespace)}: ${causeOf(error)}`,
      );
    });
  return { name: namespace, id: namespaceInfo?.id || namespace };
}
