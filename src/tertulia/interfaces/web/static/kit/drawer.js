// A panel that sits beside the page on a wide screen, and slides over it on a narrow one.

import { h } from "./dom.js";

export class Drawer {
  #panel;
  #wide;
  #dialog;
  #docked;
  #onchange;

  /** `docked` is whether it starts open where there is room for it. */
  constructor(panel, { label, side, minWidth, docked, signal, onchange = () => {} }) {
    this.#panel = panel;
    this.#docked = docked;
    this.#onchange = onchange;
    this.#wide = matchMedia(`(min-width: ${minWidth})`);
    this.#dialog = h(`dialog.drawer.${side}`, {
      "aria-label": label,
      onclick: ({ target }) => target === this.#dialog && this.close(),
      onclose: () => this.#onchange(),
    });
    this.element = h(".dock", this.#dialog);
    this.#wide.addEventListener("change", () => this.#arrange(), { signal });
    this.#arrange();
  }

  get isOverlay() {
    return !this.#wide.matches;
  }

  get isOpen() {
    return this.isOverlay ? this.#dialog.open : this.#docked;
  }

  open() {
    if (!this.isOverlay) this.#dock(true);
    else if (!this.#dialog.open) this.#dialog.showModal();
    this.#onchange();
  }

  close() {
    if (this.isOverlay) this.#dialog.close();
    else this.#dock(false);
    this.#onchange();
  }

  /** Gets out of the way, if it is in the way. */
  retreat() {
    if (this.isOverlay) this.close();
  }

  #dock(docked) {
    this.#docked = docked;
    this.#panel.hidden = !docked;
  }

  #arrange() {
    this.#dialog.close();
    (this.isOverlay ? this.#dialog : this.element).append(this.#panel);
    this.#panel.hidden = !this.isOverlay && !this.#docked;
    this.#onchange();
  }
}
