// The theme and the language. Both belong to this browser.

import { field, select } from "../kit/controls.js";
import { h } from "../kit/dom.js";
import { recall, remember } from "../kit/memory.js";
import { language, t } from "../kit/words.js";

const LANGUAGES = [
  ["en", "English"],
  ["zh", "中文"],
];

export function languageField() {
  const onchange = ({ target }) => {
    remember("language", target.value);
    location.reload();
  };
  return field(t("language"), select(LANGUAGES, language, { onchange }));
}

function themeField() {
  const themes = [
    ["", t("theme.system")],
    ["light", t("theme.light")],
    ["dark", t("theme.dark")],
  ];
  const onchange = ({ target }) => {
    remember("theme", target.value);
    document.documentElement.dataset.theme = target.value;
  };
  return field(t("theme"), select(themes, recall("theme"), { onchange }));
}

export function preferences() {
  return h(".columns", themeField(), languageField());
}
