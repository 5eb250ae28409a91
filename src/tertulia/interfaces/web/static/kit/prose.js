// The one place where HTML enters the page: what the server has rendered, and escaped or sanitised.

import { iconButton } from "./controls.js";
import { h } from "./dom.js";
import { copy } from "./notices.js";
import { t } from "./words.js";

export function setProse(element, html) {
  element.innerHTML = html;
  element.dir = "auto";
  for (const link of element.querySelectorAll("a:not([href^='#'])")) link.target = "_blank";
  // What scrolls sideways must be reachable by keyboard.
  for (const wide of element.querySelectorAll("pre, table")) wide.tabIndex = 0;
  for (const block of element.querySelectorAll("pre")) {
    const frame = h(".code");
    block.replaceWith(frame);
    frame.append(
      block,
      iconButton("copy", t("copy.code"), () => copy(block.textContent)),
    );
  }
  return element;
}

export function prose(html) {
  return setProse(h(".prose"), html);
}
