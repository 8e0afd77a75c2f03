// QuickJS ignores the locale and the options of `toLocaleString` and its kin. Calls that give either
// are passed to Node, as JSON text. Calls that give neither stay with QuickJS.

/** Part of the prelude. */
export const LOCALES = `
  const localeMethods = {
    Date: ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"],
    Number: ["toLocaleString"],
    BigInt: ["toLocaleString"],
    String: ["localeCompare", "toLocaleLowerCase", "toLocaleUpperCase"],
  };
  const { apply } = Reflect;
  function withLocales(prototype, name, format) {
    const plain = prototype[name];
    const first = name === "localeCompare" ? 1 : 0;
    Object.defineProperty(prototype, name, { writable: true, configurable: true, value(...args) {
      const locales = args[first], options = args[first + 1];
      if (locales === undefined && options === undefined) return apply(plain, this, args);
      return format(this, locales, options, args[0]);
    } });
  }
  for (const type of keys(localeMethods)) {
    const { prototype } = globalThis[type];
    const { valueOf } = prototype;
    for (const name of localeMethods[type]) withLocales(prototype, name, (self, locales, options, other) => {
      const value = text(type === "String" ? self : apply(valueOf, self, []));
      return ask("locale", { type, name, value, locales, options, other: text(other) });
    });
  }
  for (const prototype of [Array.prototype, Object.getPrototypeOf(Int8Array.prototype)]) {
    withLocales(prototype, "toLocaleString", (list, locales, options) =>
      Array.from(list, (item) => item?.toLocaleString(locales, options) ?? "").join());
  }
`;

interface LocaleQuestion {
  type: string;
  name: string;
  value: string;
  /** The text that `localeCompare` compares with. */
  other: string;
  locales?: string | string[];
  options?: object;
}

export function locale(question: LocaleQuestion): string | number {
  const { type, name, value, other, locales = [], options } = question;
  // The machine's own locale and time zone must never show.
  const wanted = [locales, "en-US"].flat();
  if (type === "Number") return Number(value).toLocaleString(wanted, options);
  if (type === "BigInt") return BigInt(value).toLocaleString(wanted, options);
  if (name === "localeCompare") return value.localeCompare(other, wanted, options);
  if (name === "toLocaleLowerCase") return value.toLocaleLowerCase(wanted);
  if (name === "toLocaleUpperCase") return value.toLocaleUpperCase(wanted);
  const date = new Date(Number(value));
  const zoned = { timeZone: "UTC", ...options };
  if (name === "toLocaleDateString") return date.toLocaleDateString(wanted, zoned);
  if (name === "toLocaleTimeString") return date.toLocaleTimeString(wanted, zoned);
  return date.toLocaleString(wanted, zoned);
}
