import { expect, test } from "vitest";
import { junitXml } from "../../src/markup/junit.js";

test("a case with a failure and an error counts once, as an error", () => {
  const cases = [
    { name: "a", seconds: 0.25 },
    { name: "b", failure: "Wrong.\nVery." },
    { name: "c", failure: "Wrong.", error: "Down." },
  ];
  const xml = junitXml([{ name: "suite", cases }]);
  expect(xml).toContain('<testsuite name="suite" tests="3" failures="1" errors="1">');
  expect(xml).toContain('<testcase name="a" classname="suite" time="0.250"/>');
  expect(xml).toContain('<failure message="Wrong.">Wrong.\nVery.</failure>');
  expect(xml).toContain('<error message="Down.">Down.</error>');
});

test("text stays text, even where XML cannot hold a character", () => {
  const xml = junitXml([{ name: "s", cases: [{ name: '<"&\n\0\ud800\uffff😀' }] }]);
  expect(xml).toContain('name="&lt;&quot;&amp;&#10;\\u0000\\ud800\\uffff😀"');
});
