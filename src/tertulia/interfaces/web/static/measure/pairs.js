// A person judges a comparison's pairs, without being told which side is which.

import { api, url } from "../api.js";
import { button } from "../kit/controls.js";
import { h, refill } from "../kit/dom.js";
import { prose } from "../kit/prose.js";
import { sheetView } from "../kit/sheets.js";
import { t } from "../kit/words.js";
import { page, title } from "../pages/frame.js";

export async function pairsPage({ sidebar }) {
  const comparison = new URLSearchParams(location.search).get("of") ?? "";
  const body = h(".stack");
  const voted = [];

  async function takeBack() {
    await api.delete(url`/votes?comparison=${comparison}&key=${voted.at(-1)}`);
    voted.pop();
    await draw();
  }

  async function draw() {
    const pair = await api.get(url`/pairs?comparison=${comparison}`);
    const undo = voted.length > 0 && h("div", button(t("pairs.undo"), takeBack, { kind: "quiet", "data-key": "undo" }));
    if (pair.result) return refill(body, h("p", t("pairs.done")), sheetView(pair.result), undo);
    const choice = (vote) =>
      button(
        t(`pairs.${vote}`),
        async () => {
          await api.post("/votes", { comparison, key: pair.key, vote });
          voted.push(pair.key);
          await draw();
        },
        { "data-key": vote },
      );
    const side = (name) =>
      h("section.side.stack", h("h2.eyebrow", t(`pairs.${name}.title`)), bubbles(pair[name]));
    refill(
      body,
      h("p.hint", { role: "status" }, t("pairs.waiting", { count: pair.waiting })),
      bubbles(pair.context),
      h(".sides", side("left"), side("right")),
      h(".row", ["left", "tie", "right"].map(choice)),
      undo,
    );
  }

  await draw();
  return page(sidebar, title(t("pairs"), t("pairs.lede")), body);
}

function bubbles(messages) {
  if (!messages.length) return h("p.hint", t("pairs.silent"));
  return messages.map(({ author, html }) => h("div", h("strong", author), prose(html)));
}
