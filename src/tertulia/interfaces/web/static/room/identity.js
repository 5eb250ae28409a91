// An imported transcript may have several people. The owner says which of them they are.

import { api } from "../api.js";
import { button } from "../kit/controls.js";
import { fill, h, whenChanged } from "../kit/dom.js";
import { t } from "../kit/words.js";
import { askForName } from "./settings.js";

export function whoAreYou(session) {
  const element = h("div");
  const small = { kind: "plain.small" };
  const choice = (name) => button(name, () => api.put(`${session.path}/me`, { name }), small);
  const question = (names) =>
    h(
      ".callout.stack",
      { role: "group", "aria-label": t("who") },
      h("p", t("who")),
      h(
        ".buttons",
        names.map(choice),
        button(t("who.else"), () => askForName(session), small),
      ),
    );
  const draw = whenChanged((names) => fill(element, names.length > 0 && question(names)));
  session.watch(() => draw(session.room.unclaimed));
  return element;
}
