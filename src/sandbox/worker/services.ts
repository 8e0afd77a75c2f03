// All that code can ask of Node: pure functions from JSON text to JSON text.
import { locale } from "./locales.js";
import { query, url } from "./urls.js";

const SERVICES = new Map<string, (question: never) => unknown>(
  Object.entries({ locale, query, url }),
);

/** Part of the prelude. `serve` is the function below. */
export const ASK = `
  function ask(service, question) {
    const answer = parse(serve(service, stringify(question)));
    if ("value" in answer) return answer.value;
    throw new (answer.name === "RangeError" ? RangeError : TypeError)(answer.message);
  }
`;

export function serve(service: string, question: string): string {
  try {
    return JSON.stringify({ value: SERVICES.get(service)?.(JSON.parse(question) as never) });
  } catch (error) {
    const { name, message } = error as Error;
    return JSON.stringify({ name, message });
  }
}
