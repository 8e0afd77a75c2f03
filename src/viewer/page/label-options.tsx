// The options of the question that is being labelled, and the keys that choose them.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { folded } from "../../base/printable.js";
import type { Step } from "./label-session.js";
import { type Label, likeliestFirst, type Option, optionsOf } from "./labels.js";

const DIGITS = [..."123456789"];
const KEYS = [...DIGITS, ..."abcdefghijklmnopqrstuvwxyz"];

/** Calls `handle` with each key that is not a shortcut of the browser's. It says if it took the key. */
export function useKeys(handle: (key: string, event: KeyboardEvent) => boolean): void {
  // Before the paint, or a quick key would go to the question before.
  useLayoutEffect(() => {
    function listener(event: KeyboardEvent): void {
      if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
      if (!event.defaultPrevented && handle(event.key, event)) event.preventDefault();
    }
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });
}

/** A key means the same in every case, if there are enough keys. */
function fixedKeysOf({ question }: Step, options: Option[]): string[] | undefined {
  if (question.type === "noul") return ["y", "n"];
  if (options.length > KEYS.length) return undefined;
  return question.type === "score" ? ["0", ...KEYS] : KEYS;
}

/** Those with every word: first in their name, and then in their meaning. */
function matching(options: Option[], search: string): Option[] {
  const words = folded(search).split(/\s+/);
  const fits = (text: string): boolean => words.every((word) => folded(text).includes(word));
  return [
    ...new Set([
      ...options.filter(({ name }) => folded(name) === folded(search.trim())),
      ...options.filter(({ name }) => fits(name)),
      ...options.filter(({ name, meaning }) => fits(`${name} ${meaning ?? ""}`)),
    ]),
  ];
}

interface Props {
  step: Step;
  onGive(label: Label): void;
}

export function LabelOptions({ step, onGive }: Props): JSX.Element {
  const [search, setSearch] = useState("");
  const [moved, setMoved] = useState<Option["label"]>();
  const [isTyping, setTyping] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const all = optionsOf(step.question, step.answer);
  const isScore = step.question.type === "score";
  const fixedKeys = fixedKeysOf(step, all);
  const options = fixedKeys ? all : matching(likeliestFirst(all), search);
  // In a search a digit is text, as labels have digits too.
  const keys = fixedKeys ?? (isTyping ? [] : DIGITS);
  const wanted =
    moved ?? (search === "" ? (step.label ?? all.find((it) => it.chosen)?.label) : undefined);
  const current = Math.max(
    0,
    options.findIndex(({ label }) => label === wanted),
  );
  useLayoutEffect(() => {
    if (moved !== undefined) list.current?.children[current]?.scrollIntoView({ block: "nearest" });
  }, [moved]);

  useKeys((key, { repeat, target }) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (move) setMoved(options.at((current + move) % options.length)?.label);
    if (move) return true;
    if (key === "Escape") {
      setSearch("");
      input.current?.blur();
    }
    if (key === "Enter" && (target as Element).closest("a, button, summary")) return false;
    const option = options[key === "Enter" ? current : keys.indexOf(key.toLowerCase())];
    // A key that is held down must not label cases that nobody has read.
    if (option && !repeat) onGive(option.label);
    if (option) return true;
    if (key.length === 1 && key !== " ") input.current?.focus();
    return key === "/" && !isTyping;
  });

  return (
    <>
      {!fixedKeys && (
        <input
          ref={input}
          type="search"
          aria-label="Find a label"
          placeholder={`Type to find one of the ${all.length} labels`}
          value={search}
          onFocus={() => setTyping(true)}
          onBlur={() => setTyping(false)}
          onInput={(event) => {
            setSearch(event.currentTarget.value);
            setMoved(undefined);
          }}
        />
      )}
      <div ref={list} class="label-options">
        {options.map(({ label, name, meaning, share, chosen }, index) => (
          <button
            key={name}
            type="button"
            tabIndex={-1}
            aria-current={index === current}
            aria-pressed={label === step.label}
            onClick={() => onGive(label)}
          >
            <span>{keys[index] && <kbd>{keys[index]}</kbd>}</span>
            <span>
              {isScore ? meaning : name} {chosen && <span class="pill running">the judge's</span>}{" "}
              {label === step.label && <span class="pill complete">yours</span>}
              {meaning && !isScore && <small>{meaning}</small>}
            </span>
            <span class="share muted">{share >= 0.005 && `${Math.round(share * 100)}%`}</span>
          </button>
        ))}
        {options.length === 0 && <p class="empty">No label fits.</p>}
      </div>
    </>
  );
}
