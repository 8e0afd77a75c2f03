import { randomBytes } from "node:crypto";
import { Connection, ServiceError } from "@temporalio/client";
import { expect, onTestFinished, test, vi } from "vitest";
import { withTemporal } from "../../src/cli/temporal.js";
import { explained, keyOf } from "../../src/temporal/connection.js";
import { folder } from "../support/cli.js";

test("a command takes the server and the keys from .env, and leaves the process's variables alone", async () => {
  const [key, apiKey] = [randomBytes(32), "a-secret-key-for-temporal"];
  const variables = `TEMPORAL_NAMESPACE=ours\nTEMPORAL_API_KEY=${apiKey}\nDOCKET_ENCRYPTION_KEY=${key.toString("base64")}`;
  const [cwd, before] = [process.cwd(), { ...process.env }];
  process.chdir(folder({ ".env": variables }));
  onTestFinished(() => process.chdir(cwd));
  const connect = vi
    .spyOn(Connection, "connect")
    .mockResolvedValue({ workflowService: {}, close() {} });

  await withTemporal(async (client) => {
    expect([client.options.namespace, keyOf(client)]).toEqual(["ours", key]);
    expect({ ...process.env }).toEqual(before);
    const refusal = explained(client, Promise.reject(new ServiceError(`${apiKey} has expired`)));
    await expect(refusal).rejects.toMatchObject({
      code: "temporal_error",
      message: expect.not.stringContaining(apiKey),
    });
  });
  expect(connect.mock.calls[0][0].apiKey).toBe(apiKey);
});
