// The inputs for a field. The form itself holds what is typed, and `readField` collects it.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Json, toText } from "../../base/json.js";
import type { Field } from "./fields.js";

interface Props<Type extends Field["type"] = Field["type"]> {
  field: Field & { type: Type };
  name: string;
}

const MAX_RADIO_BUTTONS = 6;

function wordFor(option: Json): string {
  if (typeof option !== "boolean") return toText(option);
  return option ? "Yes" : "No";
}

function Choices({ field, name }: Props<"one" | "some">): JSX.Element {
  const { type, options, required, title } = field;
  const choices = options.map((option, index): [string, string] => [
    String(index),
    wordFor(option),
  ]);
  if (type === "one" && options.length > MAX_RADIO_BUTTONS) {
    return (
      <select name={name} aria-label={title}>
        {[["", ""], ...choices].map(([value, word]) => (
          <option key={value} value={value}>
            {word}
          </option>
        ))}
      </select>
    );
  }
  if (type === "one" && !required) choices.push(["", "Leave out"]);
  return (
    <div class="choices">
      {choices.map(([value, word]) => (
        <label key={value}>
          <input type={type === "one" ? "radio" : "checkbox"} name={name} value={value} /> {word}
        </label>
      ))}
    </div>
  );
}

function List({ field, name }: Props<"list">): JSX.Element {
  const [ids, setIds] = useState<number[]>([]);
  return (
    <>
      {ids.map((id) => (
        <div key={id} class="list-item">
          <input type="hidden" name={name} value={id} />
          <Input field={field.item} name={`${name}.${id}`} />
          <button type="button" onClick={() => setIds(ids.filter((other) => other !== id))}>
            Remove
          </button>
        </div>
      ))}
      <button type="button" onClick={() => setIds([...ids, (ids.at(-1) ?? 0) + 1])}>
        Add an item
      </button>
    </>
  );
}

export function Input({ field, name }: Props): JSX.Element {
  const label = field.title || "Item";
  switch (field.type) {
    case "text":
      return <textarea name={name} aria-label={label} rows={1} />;
    case "json":
      return <textarea name={name} aria-label={label} class="json" placeholder="JSON" rows={2} />;
    case "number":
      return <input name={name} aria-label={label} type="number" step="any" />;
    case "one":
    case "some":
      return <Choices field={field} name={name} />;
    case "list":
      return <List field={field} name={name} />;
    case "object":
      return (
        <div class="fields">
          {field.members.map(([key, member], index) => (
            <fieldset key={key}>
              <legend>
                {member.title} {!member.required && <small>optional</small>}
              </legend>
              {member.help && <small>{member.help}</small>}
              <Input field={member} name={`${name}.${index}`} />
            </fieldset>
          ))}
        </div>
      );
  }
}
