// `URL` and `URLSearchParams`, as thin classes over Node's own parser. QuickJS's extension for them
// does not load in Node 20.

const PARTS = "href protocol username password host hostname port pathname search hash".split(" ");
const QUERY_METHODS = "append delete get getAll has set sort toString".split(" ");

const CLASSES = `((ask) => {
  let linkTo;
  class URLSearchParams {
    #query = "";
    /** The URL whose query this is, if any. */
    #url;
    static { linkTo = (url) => { const params = new URLSearchParams(); params.#url = url; return params; }; }
    constructor(from = "") {
      if (typeof from !== "object") this.#query = String(from);
      else if (from !== null) {
        const pairs = Array.from(from[Symbol.iterator] ? from : Object.entries(from), (pair) => [...pair].map(String));
        this.#query = ask("query", { from: pairs, method: "toString", args: [] }).query;
      }
    }
    #call(method, args = []) {
      args = args.filter((arg, index) => arg !== undefined || index === 0 || /^(set|append)$/.test(method));
      const { value, query } = ask("query", { from: this.#url?.search ?? this.#query, method, args: args.map(String) });
      if (value !== undefined) return value;
      if (this.#url) this.#url.search = query;
      else this.#query = query;
    }
    static { for (const method of ${JSON.stringify(QUERY_METHODS)}) {
      Object.defineProperty(this.prototype, method, { writable: true, configurable: true, value(...args) { return this.#call(method, args); } });
    } }
    get size() { return this.#call("entries").length; }
    entries() { return this.#call("entries").values(); }
    keys() { return this.entries().map(([key]) => key); }
    values() { return this.entries().map(([, value]) => value); }
    forEach(visit, self) { for (const [key, value] of this) visit.call(self, value, key, this); }
    [Symbol.iterator]() { return this.entries(); }
    get [Symbol.toStringTag]() { return "URLSearchParams"; }
  }
  class URL {
    #parts;
    #params;
    constructor(href, base) {
      this.#parts = ask("url", { href: String(href), base: base === undefined ? base : String(base) });
    }
    static parse(href, base) { try { return new URL(href, base); } catch { return null; } }
    static canParse(href, base) { return URL.parse(href, base) !== null; }
    static { for (const part of ${JSON.stringify(PARTS)}) {
      Object.defineProperty(this.prototype, part, {
        enumerable: true,
        configurable: true,
        get() { return this.#parts[part]; },
        set(value) { this.#parts = ask("url", { href: this.href, change: [part, String(value)] }); },
      });
    } }
    get origin() { return this.#parts.origin; }
    get searchParams() { return this.#params ??= linkTo(this); }
    toString() { return this.href; }
    toJSON() { return this.href; }
    get [Symbol.toStringTag]() { return "URL"; }
  }
  return { URL, URLSearchParams };
})`;

/** Part of the prelude. The classes are parsed only when used. */
export const URLS = `
  let urlClasses;
  const evaluate = eval;
  for (const name of ["URL", "URLSearchParams"]) {
    let replaced;
    Object.defineProperty(globalThis, name, {
      configurable: true,
      get: () => (replaced ?? (urlClasses ??= evaluate(${JSON.stringify(CLASSES)})(ask)))[name],
      set(value) { replaced = { [name]: value }; },
    });
  }
`;

interface UrlQuestion {
  href: string;
  base?: string;
  change?: [part: string, value: string];
}

export function url({ href, base, change }: UrlQuestion): object {
  if (!URL.canParse(href, base)) throw new TypeError(`Invalid URL: ${JSON.stringify(href)}`);
  const parsed = new URL(href, base);
  if (change && PARTS.includes(change[0])) Reflect.set(parsed, ...change);
  return Object.fromEntries([...PARTS, "origin"].map((part) => [part, Reflect.get(parsed, part)]));
}

interface QueryQuestion {
  from: string | string[][];
  method: string;
  args: string[];
}

/** `value` is missing for the methods that change the query. */
export function query({ from, method, args }: QueryQuestion): { value: unknown; query: string } {
  const params = new URLSearchParams(from);
  const value = QUERY_METHODS.includes(method)
    ? Reflect.get(params, method).apply(params, args)
    : [...params];
  return { value, query: params.toString() };
}
