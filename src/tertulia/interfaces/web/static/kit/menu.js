// A button that opens a short list of actions.

import { iconButton } from "./controls.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { arrowStep, onKey } from "./keys.js";
import { reporting } from "./notices.js";

const MARGIN = 8;

/** `items` returns `{ label, glyph, action, danger }` objects; false ones are left out. */
export function menuButton(label, items, { glyph = "more", ...attributes } = {}) {
  // Pressing the button of an open menu dismisses it, and the click must not open it anew.
  let wasOpen = false;
  function toggle() {
    if (!wasOpen) openMenu(opener, label, items());
    wasOpen = false;
  }
  const opener = iconButton(glyph, label, toggle, {
    onpointerdown: () => (wasOpen = opener.ariaExpanded === "true"),
    "aria-haspopup": "menu",
    "aria-expanded": false,
    ...attributes,
  });
  return opener;
}

function openMenu(opener, label, items) {
  const choices = items.filter(Boolean).map((item) => choice(item, close));
  const menu = h(".menu", { popover: "auto", role: "menu", "aria-label": label }, choices);

  function close() {
    menu.hidePopover();
    opener.focus();
  }

  menu.addEventListener("toggle", ({ newState }) => {
    if (newState === "open") return;
    opener.ariaExpanded = "false";
    menu.remove();
  });
  onKey(menu, (event) => {
    const next = arrowStep(event, choices.indexOf(document.activeElement), choices.length);
    if (next !== null) choices[next].focus();
    else if (event.key === "Tab" || event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  // Not beside the opener, whose row may be redrawn while the menu is open.
  (opener.closest("dialog, nav, aside, main") ?? document.body).append(menu);
  menu.showPopover();
  opener.ariaExpanded = "true";
  place(menu, opener.getBoundingClientRect());
  choices[0].focus();
}

function choice({ label, glyph, action, danger }, close) {
  const onclick = () => {
    close();
    reporting(action)();
  };
  const attributes = { type: "button", role: "menuitem", "data-danger": danger, onclick };
  return h("button", attributes, icon(glyph), h("span", label));
}

function place(menu, anchor) {
  const { offsetWidth: width, offsetHeight: height } = menu;
  const fitsBelow = anchor.bottom + height + MARGIN < innerHeight;
  const fitsLeft = anchor.right - width > menu.parentElement.getBoundingClientRect().left;
  const left = fitsLeft ? anchor.right - width : Math.min(anchor.left, innerWidth - width - MARGIN);
  menu.style.left = `${Math.max(MARGIN, left)}px`;
  menu.style.top = `${Math.max(MARGIN, fitsBelow ? anchor.bottom + 4 : anchor.top - height - 4)}px`;
}
