// Standing instructions, such as "no jokes", each with the button that ends it.

import { api, url } from "../api.js";
import { iconButton } from "../kit/controls.js";
import { fill, h, whenChanged } from "../kit/dom.js";
import { t } from "../kit/words.js";

export function instructions({ session, composer }) {
  const element = h(".instructions", { role: "group", "aria-label": t("instructions") });

  function row({ id, text }) {
    const remove = async () => {
      await api.delete(session.path + url`/instructions/${id}`);
      composer.focus();
    };
    return h(
      ".instruction",
      h("span.clipped", { title: text, dir: "auto" }, text),
      iconButton("close", t("instruction.remove", { text }), remove),
    );
  }

  const draw = whenChanged((standing) => {
    element.hidden = !standing.length;
    fill(element, h("span.hint", t("instructions")), standing.map(row));
  });
  session.watch(() => draw(session.room.instructions));
  return element;
}
