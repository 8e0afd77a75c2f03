// Numbers as they were written. JavaScript keeps about 16 digits, so reading the id
// 1234567890123456789 as a number would make it another id. Every reader of JSON or YAML from outside
// keeps such a number as text, and the value's schema then accepts or refuses it, by place.
import type { Json } from "./json.js";

/** The value `digits` × 10^`exponent`. */
interface Decimal {
  digits: bigint;
  exponent: number;
}

const DECIMAL = /^([-+]?\d+)(?:\.(\d*))?(?:e([-+]?\d+))?$/i;

function decimalOf(written: string): Decimal {
  const [, whole = "0", fraction = "", exponent = "0"] = DECIMAL.exec(written) ?? [];
  return { digits: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length };
}

/** Both as whole numbers of the same unit. */
function aligned(first: string, second: string): [bigint, bigint] {
  const [a, b] = [decimalOf(first), decimalOf(second)];
  const least = Math.min(a.exponent, b.exponent);
  const scaled = ({ digits, exponent }: Decimal): bigint =>
    digits * 10n ** BigInt(exponent - least);
  return [scaled(a), scaled(b)];
}

/**
 * Whether it is an id or an amount in cents that is so long that it would come out with other digits.
 * Longer fractions and numbers with an exponent are measurements, and round as they do in any program.
 */
export function wouldBeRounded(written: string): boolean {
  if (!/^[-+]?(\d{16,}(\.\d*)?|\d{14,}\.\d\d?)$/.test(written)) return false;
  const number = Number(written);
  if (!Number.isFinite(number)) return true;
  const [meant, read] = aligned(written, String(number));
  return meant !== read;
}

/** In decimal arithmetic, where 19.99 is a multiple of 0.01. */
export function isMultiple(value: number, step: number): boolean {
  if (Number.isInteger(value / step)) return true;
  const [whole, part] = aligned(String(value), String(step));
  return part !== 0n && whole % part === 0n;
}

/** JSON text with quotes around each number that would be rounded. */
export function withLongNumbersQuoted(json: string): string {
  if (!/\d{14}/.test(json)) return json;
  let inString = false;
  return json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    return !inString && wouldBeRounded(token) ? `"${token}"` : token;
  });
}

/** `JSON.parse`, except that a number which it would round becomes text. */
export function parseExactJson(json: string): Json {
  // The text as written goes first, so that a syntax error has its true position.
  const value = JSON.parse(json);
  const quoted = withLongNumbersQuoted(json);
  return quoted.length === json.length ? value : JSON.parse(quoted);
}
