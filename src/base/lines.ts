/**
 * Takes a stream's chunks, and gives the lines that each completes, rewritten. Throws once an
 * unfinished line has more than `longest` characters.
 */
export function lineRewriter(
  rewrite: (line: string) => string,
  longest = Number.POSITIVE_INFINITY,
): (chunk: Uint8Array) => Buffer {
  const decoder = new TextDecoder();
  let unfinished = "";
  return (chunk) => {
    const text = decoder.decode(chunk, { stream: true });
    const end = Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1;
    const lines = end === 0 ? "" : unfinished + text.slice(0, end);
    unfinished = end === 0 ? unfinished + text : text.slice(end);
    if (unfinished.length > longest) {
      unfinished = "";
      throw new Error(`A message is longer than ${longest} characters.`);
    }
    return Buffer.from(lines.replace(/[^\r\n]+/g, rewrite));
  };
}
