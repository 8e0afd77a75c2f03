const ACCEPTED = /^[A-Za-z_][\w-]{0,63}$/;
// The AI SDK keeps "json" for Anthropic's typed replies, and refuses to parse "__proto__".
const RESERVED = ["json", "__proto__"];

/** For each name, a distinct one that every provider accepts. Most names stay as they are. */
export function wireNames(names: readonly string[]): Map<string, string> {
  const taken = new Set([...RESERVED, ...names]);
  function rename(name: string): string {
    const plain = name.replace(/[^\w-]/g, "_").replace(/^(?![A-Za-z_])/, "_");
    const stem = plain.slice(0, 56);
    let wire = stem;
    for (let count = 2; taken.has(wire); count++) wire = `${stem}_${count}`;
    taken.add(wire);
    return wire;
  }
  const isFine = (name: string): boolean => ACCEPTED.test(name) && !RESERVED.includes(name);
  return new Map(names.map((name) => [name, isFine(name) ? name : rename(name)]));
}
