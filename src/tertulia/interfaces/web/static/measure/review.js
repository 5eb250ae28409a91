// A room's review. The server draws it.

import { api, download, url } from "../api.js";
import { button } from "../kit/controls.js";
import { h } from "../kit/dom.js";
import { setProse } from "../kit/prose.js";
import { t } from "../kit/words.js";
import { page, title } from "../pages/frame.js";

export async function reviewPage({ sidebar }, id) {
  const room = url`/rooms/${id}`;
  const { name, html } = await api.get(`${room}/review`);
  const save = () => download(`${room}/review?format=html`);
  return page(
    sidebar,
    title(t("review"), h("a", { href: room }, name)),
    setProse(h("div"), html),
    h("div", button(t("export.html"), save, { glyph: "download" })),
  );
}
