// A council in a room's transcript: its question, how far it has come, and the way to its page.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { t } from "../kit/words.js";

export function councilCard({ number, text }, { councilStatus }, { session }) {
  return h(
    "a.button.artifact-card.council-card",
    { href: `${session.path}/councils/${number}`, "data-voice": "none" },
    icon("debate"),
    h("span.grow", h("strong", text), h("span.hint", t(`council.${councilStatus}`))),
  );
}
