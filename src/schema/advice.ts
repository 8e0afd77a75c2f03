// What to change in a value that has the wrong format, or that is a number too long to be one.
import { wouldBeRounded } from "../base/numbers.js";
import { quote } from "../base/wording.js";

const EXAMPLES: Record<string, string> = {
  "date-time": "2025-03-01T10:00:00Z",
  date: "2025-03-01",
  time: "10:00:00Z",
  duration: "P1DT12H",
  email: "name@example.com",
  hostname: "example.com",
  ipv4: "192.0.2.1",
  ipv6: "2001:db8::1",
  uri: "https://example.com/page",
  url: "https://example.com/page",
  uuid: "123e4567-e89b-42d3-a456-426614174000",
};

function lackOfTime(format: string, text: string): string | undefined {
  if (format === "date" && /^\d{4}-\d\d-\d\d[T ]/.test(text)) return "It must have no time of day.";
  if (format !== "date-time" && format !== "time") return undefined;
  if (format === "date-time" && /^\d{4}-\d\d-\d\d$/.test(text))
    return "It lacks a time of day and a time zone.";
  const [time, seconds, zone] = /\d\d:\d\d(:\d\d(?:\.\d+)?)?(Z|[-+][\d:]+)?$/i.exec(text) ?? [];
  if (time === undefined || (seconds && zone)) return undefined;
  if (zone) return "It lacks seconds.";
  return `It lacks ${seconds ? "" : "seconds and "}a time zone: add "Z" for UTC, or an offset such as "+09:00".`;
}

function lackOfUri(format: string, text: string): string | undefined {
  if (!/^(uri|url|uri-reference)$/.test(format)) return undefined;
  if (format !== "uri-reference" && !/^[a-z][a-z\d+.-]*:/i.test(text))
    return 'It lacks a scheme, such as "https://".';
  const raw = /[^!-~\p{Cs}]+|["<>\\^`{|}]/u.exec(text)?.[0];
  return raw && `${quote(raw)} must be percent-encoded, as ${quote(encodeURIComponent(raw))}.`;
}

export function formatAdvice(format: string, text: string): string {
  const lack = lackOfTime(format, text) ?? lackOfUri(format, text);
  const example = Object.hasOwn(EXAMPLES, format) && `A valid one is ${quote(EXAMPLES[format])}.`;
  return [`It is ${quote(text)}.`, lack, example].filter(Boolean).join(" ");
}

export function typeAdvice(value: unknown): string | undefined {
  if (typeof value !== "string" || !wouldBeRounded(value)) return undefined;
  return `${value} has too many digits for a number, which would round it, so it is read as text. Give it the type "string" in the schema.`;
}
