// A call to one of the owner's MCP servers, which waits for their word.

import { api, url } from "../api.js";
import { button } from "../kit/controls.js";
import { fill, h, whenChanged } from "../kit/dom.js";
import { announce } from "../kit/notices.js";
import { t } from "../kit/words.js";
import { plainBlock } from "./lookups.js";

const LOOKS = { once: "primary", always: "plain", no: "plain" };

export function approval(session) {
  const element = h("div");
  const draw = whenChanged((call) => fill(element, call && card(call, session)));
  session.watch(() => draw(session.live.approval));
  return element;
}

function card(call, session) {
  const answer = (decision) => async (event) => {
    // The second half of a double click may land on the next call's card.
    if (event.detail > 1) return;
    buttons.disabled = true;
    try {
      await api.put(session.path + url`/approvals/${call.id}`, { decision });
    } catch (error) {
      buttons.disabled = false;
      throw error;
    }
  };
  const buttons = h(
    "fieldset.buttons",
    Object.entries(LOOKS).map(([decision, kind]) =>
      button(t(`approval.${decision}`), answer(decision), { kind }),
    ),
  );
  const question = t("approval", call);
  announce(question);
  return h(
    "section.approval.card.stack",
    { "aria-label": question },
    h("p", h("strong", question)),
    plainBlock(t("lookup.input"), call.arguments),
    buttons,
    h("p.hint", t("approval.hint")),
  );
}
