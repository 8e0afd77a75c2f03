// Where on the served page one is. It is all in the URL, so that Back, a reload and a link keep it.
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { TabStorage } from "./tab-storage.js";

/** One run, a judge to label, or the list with its filters and its page. Days are written as 2031-12-24. */
export type Place = Partial<
  Record<
    "run" | "page" | "node" | "search" | "status" | "workflow" | "tag" | "from" | "to" | "after",
    string
  >
>;

const scrolls = new TabStorage<number>("docket.scrolls");

export const placeNow = (): Place =>
  Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function linkTo(place: Place): string {
  const given = Object.entries(place).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`;
}

/** The place, and a way to change it that adds no step for Back. */
export function usePlace(): [Place, (place: Place) => void] {
  const [place, setPlace] = useState(placeNow);
  useEffect(() => addEventListener("hashchange", () => setPlace(placeNow())), []);
  function replace(next: Place): void {
    history.replaceState(null, "", linkTo(next));
    setPlace(next);
  }
  return [place, replace];
}

/** Returns to how far this place was scrolled. The browser tries too early, before it has loaded. */
export function useScrollMemory(place: Place, isLoaded: boolean): void {
  const link = linkTo(place);
  useLayoutEffect(() => {
    if (isLoaded) {
      history.scrollRestoration = "manual";
      scrollTo(0, scrolls.all.get(link) ?? scrollY);
    }
    function remember(): void {
      if (linkTo(placeNow()) === link) scrolls.set(link, scrollY);
    }
    // A click may leave before the last scroll has been reported, or before all has loaded.
    const types = isLoaded ? ["scroll", "click"] : ["click"];
    for (const type of types) addEventListener(type, remember, true);
    return () => {
      for (const type of types) removeEventListener(type, remember, true);
    };
  }, [link, isLoaded]);
}
