// Builds elements. Strings always become text nodes; only prose.js inserts HTML.

/**
 * `h("button.quiet.small", { onclick, "aria-label": name }, icon, "Text")`.
 * Attributes and children that are null, undefined or false are left out.
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  // What a person types may run from right to left.
  if (tag === "textarea" || tag === "input") element.dir = "auto";
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  fill(element, rest);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "value") element.value = value ?? "";
    else setAttribute(element, name, value);
  }
  return element;
}

export function setAttribute(element, name, value) {
  if (name.startsWith("aria-") && typeof value === "boolean") value = String(value);
  if (value == null || value === false) element.removeAttribute(name);
  else element.setAttribute(name, value === true ? "" : value);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Like `fill`, but the focus stays on the control that has the same `data-key`. */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Wraps `draw` so that it runs only when its arguments differ from the last call's. */
export function whenChanged(draw) {
  let last;
  return (...values) => {
    const next = JSON.stringify(values);
    if (next !== last) draw(...values);
    last = next;
  };
}

let lastId = 0;

export function uniqueId() {
  return `id-${++lastId}`;
}
