// Buttons, fields and forms that look and behave alike on every page.

import { fill, h, uniqueId } from "./dom.js";
import { icon } from "./icons.js";
import { reporting } from "./notices.js";

/** Runs one action at a time, so that a double click does not act twice. */
function once(action) {
  let running = false;
  return async (event) => {
    if (running) return;
    running = true;
    await reporting(action)(event);
    running = false;
  };
}

/**
 * A button may turn into its opposite, or give its place to another, between the clicks of a double
 * click. So only the first counts, and a key that is held down presses once.
 */
export function guardButtons() {
  const ignore = (event) => {
    if (!event.target.closest?.("button")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("click", (event) => event.detail > 1 && ignore(event), true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), true);
}

export function button(label, action, { kind = "plain", glyph, ...attributes } = {}) {
  const own = { type: "button", onclick: once(action), ...attributes };
  return h(`button.${kind}`, own, glyph && icon(glyph), h("span", label));
}

export function iconButton(glyph, label, action, attributes = {}) {
  const own = { type: "button", "aria-label": label, title: label, onclick: once(action) };
  return h("button.bare", { ...own, ...attributes }, icon(glyph));
}

export function submitButton(label, kind = "primary") {
  return h(`button.${kind}`, { type: "submit" }, label);
}

export function field(label, control, hint) {
  control.id ||= uniqueId();
  const note = hint && h("p.hint", { id: uniqueId() }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h(".field", h("label", { for: control.id }, label), control, note);
}

/** `options` holds `[value, label]` pairs. */
export function select(options, value, attributes = {}) {
  const choices = options.map(([key, label]) => h("option", { value: key }, label));
  return h("select", { ...attributes, value }, choices);
}

export function checkbox(label, checked, name) {
  return h("label.check", h("input", { type: "checkbox", name, checked }), label);
}

export function problem(text) {
  return h("p.problem", { role: "alert" }, icon("alert"), h("span", text));
}

/**
 * A form whose failure is shown above its last child, with everything that was typed left in
 * place. `submit` is given the named fields.
 */
export function form(submit, ...children) {
  const trouble = h(".trouble");
  const element = h("form.stack", { onsubmit }, children);
  element.lastElementChild.before(trouble);

  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    fill(trouble);
    try {
      await submit(Object.fromEntries(new FormData(element)));
    } catch (error) {
      fill(trouble, problem(error.message)).scrollIntoView({ block: "nearest" });
    } finally {
      element.ariaBusy = "false";
    }
  }
  return element;
}

export function chooseFiles(use, attributes = {}) {
  const input = h("input", { type: "file", ...attributes, onchange: () => use([...input.files]) });
  input.click();
}
