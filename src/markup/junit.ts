// Test results in the JUnit XML that CI services read.
import { escapeMarkup } from "./escape.js";

export interface JunitCase {
  name: string;
  seconds?: number;
  /** What was not as expected. Its first line is the summary. */
  failure?: string;
  /** Why the test could not be carried out. */
  error?: string;
  /** Anything else to say of it. */
  output?: string;
}

export interface JunitSuite {
  name: string;
  cases: JunitCase[];
}

/** Beyond control characters, XML 1.0 has no way to write these, not even as references. */
const NOT_XML = /[\p{Cs}\ufffe\uffff]/gu;

function text(value: string): string {
  return escapeMarkup(value).replace(NOT_XML, (unit) => `\\u${unit.charCodeAt(0).toString(16)}`);
}

function attributes(values: Record<string, string | number | undefined>): string {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => {
      // A parser turns raw line breaks and tabs in an attribute into spaces.
      const written = text(String(value)).replaceAll("\n", "&#10;").replaceAll("\t", "&#9;");
      return ` ${name}="${written}"`;
    })
    .join("");
}

function totals(cases: JunitCase[]): Record<string, number> {
  const errors = cases.filter(({ error }) => error !== undefined).length;
  const unsuccessful = cases.filter(({ error, failure }) => (error ?? failure) !== undefined);
  return { tests: cases.length, failures: unsuccessful.length - errors, errors };
}

function caseXml({ name, seconds, failure, error, output }: JunitCase, classname: string): string {
  const start = `    <testcase${attributes({ name, classname, time: seconds?.toFixed(3) })}`;
  const problem = error ?? failure;
  const children: string[] = [];
  if (problem !== undefined) {
    const tag = error === undefined ? "failure" : "error";
    const message = attributes({ message: problem.split("\n")[0] });
    children.push(`<${tag}${message}>${text(problem)}</${tag}>`);
  }
  if (output !== undefined) children.push(`<system-out>${text(output)}</system-out>`);
  if (children.length === 0) return `${start}/>`;
  return [`${start}>`, ...children.map((child) => `      ${child}`), "    </testcase>"].join("\n");
}

export function junitXml(suites: JunitSuite[]): string {
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes(totals(suites.flatMap(({ cases }) => cases)))}>`,
    ...suites.flatMap(({ name, cases }) => [
      `  <testsuite${attributes({ name, ...totals(cases) })}>`,
      ...cases.map((testCase) => caseXml(testCase, name)),
      "  </testsuite>",
    ]),
    "</testsuites>\n",
  ].join("\n");
}
