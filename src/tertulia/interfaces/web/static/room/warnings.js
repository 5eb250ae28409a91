// What is wrong with the room as a whole, such as a damaged record.

import { iconButton, problem } from "../kit/controls.js";
import { fill, h, whenChanged } from "../kit/dom.js";
import { translated } from "../kit/server-words.js";
import { t } from "../kit/words.js";

export function warnings(session) {
  const element = h(".warnings");
  const draw = whenChanged((texts) => fill(element, texts.map(warning)));
  session.watch(() => draw(session.room.warnings));
  return element;
}

function warning(text) {
  const row = h(
    ".row",
    problem(translated(text)),
    iconButton("close", t("dismiss"), () => row.remove()),
  );
  return row;
}
