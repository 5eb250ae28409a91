// The frames that pages sit in.

import { button } from "../kit/controls.js";
import { h } from "../kit/dom.js";
import { t } from "../kit/words.js";

export function title(heading, lede) {
  return h(".title", h("h1", heading), lede && h("p.lede", lede));
}

export function page(sidebar, ...content) {
  return h(".stage", h(".bar", sidebar?.opener()), h(".scroller", h(".sheet.stack", content)));
}

/** A short page with one thing to say. */
export function doorway(sidebar, ...content) {
  const frame = page(sidebar, h("img", { src: "/static/mark.svg", alt: "" }), content);
  frame.querySelector(".sheet").classList.add("narrow");
  return frame;
}

export function troublePage(message, sidebar) {
  const reload = button(t("retry"), () => location.reload(), { glyph: "retry" });
  return doorway(sidebar, title(t("error.title"), message), h(".buttons", reload));
}
