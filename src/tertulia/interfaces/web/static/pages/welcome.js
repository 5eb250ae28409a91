// The first run: choosing what the voices will run on.

import { h } from "../kit/dom.js";
import { t } from "../kit/words.js";
import { navigate } from "../router.js";
import { page, title } from "./frame.js";
import { modelChoices, modelChooser } from "./model-chooser.js";
import { languageField } from "./preferences.js";

export async function welcomePage({ signal, sidebar }) {
  const models = await modelChoices();
  const content = page(
    sidebar,
    title(t("welcome"), t("welcome.lede")),
    modelChooser(models, signal, () => navigate("/", { replace: true })),
    h("p.hint", t("welcome.later")),
  );
  content.querySelector(".bar").append(languageField());
  return content;
}
