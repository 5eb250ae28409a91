// The default model, the saved keys, and this browser's preferences.

import { api, url } from "../api.js";
import { button } from "../kit/controls.js";
import { fill, h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { reporting, toast } from "../kit/notices.js";
import { t } from "../kit/words.js";
import { page, title } from "./frame.js";
import { memoryEditor } from "./memory.js";
import { modelChoices, modelChooser } from "./model-chooser.js";
import { preferences } from "./preferences.js";

export async function settingsPage({ signal, sidebar }) {
  const section = h(".stack");

  async function draw() {
    const models = await modelChoices();
    const onchosen = reporting(async () => {
      await draw();
      toast(t(models.fixed ? "settings.chosen.fixed" : "settings.chosen"));
    });
    const saved = models.providers.filter(({ key }) => key === "saved");
    fill(
      section,
      h("h2.eyebrow", t("model")),
      h(
        "div",
        h("p", t("settings.default"), " ", h("code", models.default)),
        h("p.hint", t(models.fixed ? "settings.fixed" : "settings.kept")),
      ),
      modelChooser(models, signal, onchosen),
      saved.map((provider) => savedKey(provider, draw)),
    );
  }

  await draw();
  return page(
    sidebar,
    title(t("settings")),
    section,
    h(".stack", h("h2.eyebrow", t("memory")), await memoryEditor()),
    h(".stack", h("h2.eyebrow", t("preferences")), preferences()),
  );
}

function savedKey(provider, redraw) {
  const forget = async () => {
    await api.delete(url`/models/keys/${provider.name}`);
    await redraw();
  };
  return h(
    ".callout.row",
    icon("lock"),
    h("span.grow", t("settings.key", provider)),
    button(t("settings.forget"), forget, { kind: "plain.small" }),
  );
}
