// A converted document as YAML to keep.
import { Document, isScalar, visit } from "yaml";
import { DocketError } from "../../base/errors.js";
import { type Source, sourceOrThrow } from "../source.js";
import { convertSource, isAgentRun } from "./source.js";

const SECTIONS = ["schemas", "input", "steps", "result", "output"];
const LONGEST_INLINE = 60;

export function toYaml(source: Source): string {
  if (!isAgentRun(source.value)) {
    const message = `${source.file} is not an AgentRun v2 document: it has no "v": 2.`;
    throw new DocketError("invalid_document", message);
  }
  const { value } = sourceOrThrow(convertSource(source));
  const document = new Document(value, { aliasDuplicateObjects: false });
  const isShort = (items: unknown[]) => JSON.stringify(items).length <= LONGEST_INLINE;
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar) && isShort(list.items);
    },
    Scalar(_, scalar) {
      // The terminal gets these as escapes, which YAML reads only between double quotes.
      if (/\p{Bidi_Control}/u.test(String(scalar.value))) scalar.type = "QUOTE_DOUBLE";
    },
    Pair(index, { key }, ancestors) {
      if (!isScalar(key)) return;
      // Unquoted, this would be YAML's merge key.
      if (key.value === "<<") key.type = "QUOTE_DOUBLE";
      const startsSection = ancestors.length === 2 && SECTIONS.includes(String(key.value));
      const continues = key.value === "output" && document.has("result");
      key.spaceBefore = index !== 0 && startsSection && !continues;
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, blockQuote: "literal" });
}
