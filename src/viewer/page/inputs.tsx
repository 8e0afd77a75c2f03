// The inputs for a field. They show the form's values, and report each change.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../base/errors.js";
import { type Json, toText } from "../../base/json.js";
import { upload } from "./api.js";
import type { Field } from "./fields.js";
import type { FormValues } from "./form-values.js";

interface Props<Type extends Field["type"] = Field["type"]> {
  field: Field & { type: Type };
  name: string;
  form: FormValues;
  onChange(name: string, values: string[]): void;
}

const MAX_RADIO_BUTTONS = 6;

export function wordFor(option: Json): string {
  if (option === null) return "None";
  if (typeof option !== "boolean") return toText(option);
  return option ? "Yes" : "No";
}

function Choices({ field, name, form, onChange }: Props<"one" | "some">): JSX.Element {
  const { type, options, required, title } = field;
  const chosen = form[name] ?? [];
  const choices = options.map((option, index): [string, string] => [
    String(index),
    wordFor(option),
  ]);
  if (type === "one" && options.length > MAX_RADIO_BUTTONS) {
    return (
      <select
        aria-label={title}
        value={chosen[0] ?? ""}
        onChange={(event) => onChange(name, [event.currentTarget.value])}
      >
        {[["", ""], ...choices].map(([value, word]) => (
          <option key={value} value={value}>
            {word}
          </option>
        ))}
      </select>
    );
  }
  if (type === "one" && !required) choices.push(["", "Leave out"]);
  function pick(picked: string): void {
    const flips = (value: string): boolean => chosen.includes(value) !== (value === picked);
    onChange(name, type === "one" ? [picked] : choices.map(([value]) => value).filter(flips));
  }
  return (
    <div class="choices">
      {choices.map(([value, word]) => (
        <label key={value}>
          <input
            type={type === "one" ? "radio" : "checkbox"}
            name={name}
            checked={chosen.includes(value)}
            onChange={() => pick(value)}
          />{" "}
          {word}
        </label>
      ))}
    </div>
  );
}

function List(props: Props<"list">): JSX.Element {
  const { field, name, form, onChange } = props;
  const ids = form[name] ?? [];
  function add(): void {
    // An id is never used twice, or the new item would show what a removed one held.
    let id = Number(ids.at(-1) ?? 0) + 1;
    while (Object.keys(form).some((key) => `${key}.`.startsWith(`${name}.${id}.`))) id++;
    onChange(name, [...ids, String(id)]);
  }
  return (
    <>
      {ids.map((id) => (
        <div key={id} class="list-item">
          <Input {...props} field={field.item} name={`${name}.${id}`} />
          <button
            type="button"
            onClick={() =>
              onChange(
                name,
                ids.filter((other) => other !== id),
              )
            }
          >
            Remove
          </button>
        </div>
      ))}
      <button type="button" onClick={add}>
        Add an item
      </button>
    </>
  );
}

/** Uploads the file at once, and holds its reference as JSON. */
function FileInput({ field, name, form, onChange }: Props): JSX.Element {
  const [progress, setProgress] = useState("");
  const [written] = form[name] ?? [];
  async function take(file: File | undefined): Promise<void> {
    onChange(name, []);
    if (!file) return;
    setProgress("Uploading…");
    try {
      onChange(name, [JSON.stringify(await upload(file))]);
      setProgress("");
    } catch (error) {
      setProgress(messageOf(error));
    }
  }
  return (
    <div>
      <input
        type="file"
        aria-label={field.title || "Item"}
        onChange={(event) => take(event.currentTarget.files?.[0])}
      />{" "}
      <small role="status">{written ? `Uploaded ${JSON.parse(written)?.name}` : progress}</small>
    </div>
  );
}

export function Hints({
  field: { help, limits, nullable, required },
}: {
  field: Field;
}): JSX.Element {
  const bounds = [limits, nullable && required && "blank for none"].filter(Boolean).join("; ");
  return (
    <>
      {help && <small>{help}</small>}
      {bounds && <small>{bounds}</small>}
    </>
  );
}

export function Input(props: Props): JSX.Element {
  const { field, name, form, onChange } = props;
  const typed = {
    "aria-label": field.title || "Item",
    value: form[name]?.[0] ?? "",
    onInput: (event: Event) => onChange(name, [(event.target as HTMLInputElement).value]),
  };
  switch (field.type) {
    case "text":
      return <textarea {...typed} rows={1} />;
    case "json":
      return <textarea {...typed} class="json" placeholder="JSON" rows={2} />;
    case "number":
      // An input of the type "number" reports half-typed text, such as "-", as empty.
      return <input {...typed} type="text" inputMode="decimal" />;
    case "file":
      return <FileInput {...props} />;
    case "one":
    case "some":
      return <Choices {...props} field={field} />;
    case "list":
      return <List {...props} field={field} />;
    case "object":
      return (
        <div class="fields">
          {field.members.map(([key, member], index) => (
            <fieldset key={key}>
              <legend>
                {member.title} {!member.required && <small>optional</small>}
              </legend>
              <Hints field={member} />
              <Input {...props} field={member} name={`${name}.${index}`} />
            </fieldset>
          ))}
        </div>
      );
  }
}
