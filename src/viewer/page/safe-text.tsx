// Every text on the page passes through here, so no component can forget: control characters are
// shown and not obeyed, and right-to-left text keeps its own direction.
import { type ComponentChildren, Fragment, options, type VNode } from "preact";
import { printable } from "../../base/printable.js";
import { directionOf, hasRightToLeft } from "../../markup/direction.js";

function safe(children: ComponentChildren, isolates: boolean): ComponentChildren {
  if (Array.isArray(children)) return children.map((child) => safe(child, isolates));
  if (typeof children !== "string") return children;
  if (!isolates || !hasRightToLeft(children)) return printable(children);
  return <bdi dir={directionOf(children)}>{children}</bdi>;
}

export function guardText(): void {
  options.vnode = ({ type, props }: VNode<{ dir?: string }>) => {
    if (typeof type !== "string" && type !== Fragment) return;
    // An element with `dir` has seen to its direction, and an option can hold no element.
    if (props.children) props.children = safe(props.children, !props.dir && type !== "option");
  };
}
