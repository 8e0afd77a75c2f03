// Which way a text is read.

const RIGHT_TO_LEFT =
  /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

export const hasRightToLeft = (text: string): boolean => RIGHT_TO_LEFT.test(text);

/**
 * The direction of most of its words. A browser's `dir="auto"` goes by the first letter alone, which
 * is wrong for an Arabic sentence that opens with a product's name.
 */
export function directionOf(text: string): "ltr" | "rtl" {
  if (!hasRightToLeft(text)) return "ltr";
  const words = text.split(/\s+/).filter((word) => /\p{L}/u.test(word));
  return 2 * words.filter(hasRightToLeft).length >= words.length ? "rtl" : "ltr";
}
