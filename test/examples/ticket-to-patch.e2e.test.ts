import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { example, exampleRun } from "./example-run.js";

async function patchACopy() {
  const { cwd, run, requests } = exampleRun(
    "ticket-to-patch/ticket-to-patch.yaml",
    "ticket-to-patch.mjs",
  );
  const work = join(cwd, "work");
  cpSync(example("ticket-to-patch/repo"), work, { recursive: true });
  const result = await run(["--input", example("ticket-to-patch/input.yaml"), "--workspace", work]);
  expect(result.json()).toMatchObject({ status: "complete" });
  const { total } = await import(pathToFileURL(join(work, "src/basket.js")).href);
  return { work, total, requests: requests() };
}

test("the repository is fixed, after its real tests and the reviewer each send work back", async () => {
  const { total, requests } = await patchACopy();
  expect(total([{ price: 5000, quantity: 1 }])).toBe(5000);
  expect(total([])).toBe(0);

  const reviews = requests.filter(({ address }) => address.endsWith("/reviewer/$turn[0]"));
  expect(reviews.map(({ state }) => [state.step.change, state.tests.exitCode])).toEqual([
    ["threshold", 1],
    ["threshold", 0],
    ["ban empty baskets", 0],
    ["empty basket", 0],
  ]);
  const objectionsAt = (address) =>
    requests.find((request) => request.address === address).history.at(-1).state.objections;
  expect(objectionsAt("delivery[0]/changes[0]/attempt[1]/coder/$turn[0]")).toEqual([
    expect.stringContaining("5495 !== 5000"),
  ]);
  expect(objectionsAt("delivery[1]/planner/$turn[0]")).toEqual([
    'The step "ban empty baskets" is at fault. The ticket asks for no ban.',
  ]);
});

test("only the coder can change files, and it cannot run the tests", async () => {
  const { work, total, requests } = await patchACopy();
  const refused = requests.flatMap(({ label, history }) =>
    (history.at(-1)?.results ?? [])
      .filter(({ error }) => error)
      .map(({ name }) => `${label} ${name}`),
  );
  expect(new Set(refused)).toEqual(
    new Set([
      ...["explorer", "planner", "reviewer", "final-reviewer"].flatMap((label) => [
        `${label} write`,
        `${label} edit`,
      ]),
      "coder test",
    ]),
  );
  expect(readdirSync(work).sort()).toEqual(["package.json", "src", "test"]);
  expect(total([{ price: 100, quantity: 1 }])).toBe(595);
});
