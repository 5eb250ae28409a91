// Tells a screen reader what happens: each whole bubble and change of state, and no single token.

import { announce } from "../kit/notices.js";
import { prose } from "../kit/prose.js";
import { translated } from "../kit/server-words.js";
import { t } from "../kit/words.js";
import { outcomeText } from "./outcomes.js";

const TELLINGS = {
  message: ({ name, html }) => `${name}: ${prose(html).textContent.trim()}`,
  artifact: (item) => t("artifact.ready", item),
  notice: ({ text }) => translated(text),
  pass: (item) => t("passed", item),
  failure: (item) => `${t("seat_failed", item)} ${translated(item.text)}`,
  outcome: (item) => item.status !== "answered" && outcomeText(item),
};

export function narrate(session) {
  let wasBusy = session.isBusy;
  session.watch((arrived) => {
    for (const item of arrived) {
      const telling = item.author !== session.room.you.id && TELLINGS[item.kind]?.(item);
      if (telling) announce(telling);
    }
    if (session.isBusy && !wasBusy) announce(t("live.thinking"));
    wasBusy = session.isBusy;
  });
}
