// The one guard for input methods. Every key handler on a text field goes through it.

/** Safari sends the confirming key after composition has ended, marked only by code 229. */
function belongsToInputMethod(event) {
  return event.isComposing || event.keyCode === 229;
}

export function onKey(element, handle) {
  element.addEventListener("keydown", (event) => {
    if (!belongsToInputMethod(event)) handle(event);
  });
}

/** Keeps the browser itself from submitting a form or closing a dialog on such a key. */
export function guardForms() {
  document.addEventListener("keydown", (event) => {
    if (!belongsToInputMethod(event)) return;
    const submits = event.key === "Enter" && event.target instanceof HTMLInputElement;
    if (submits || event.key === "Escape") event.preventDefault();
  });
}

/** The index that an arrow key moves to in a list that wraps round, or null for other keys. */
export function arrowStep(event, index, length) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  return step ? (index + step + length) % length : null;
}

/** A touch keyboard has no Shift-Enter, so there Enter starts a line. */
export function isSendKey({ key, shiftKey, altKey, ctrlKey, metaKey }) {
  if (key !== "Enter" || shiftKey || altKey) return false;
  return ctrlKey || metaKey || !matchMedia("(pointer: coarse)").matches;
}
