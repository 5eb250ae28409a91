// The theme and the language. Both belong to this browser.

import { field, select } from "../kit/controls.js";
import { h } from "../kit/dom.js";
import { recall, remember } from "../kit/memory.js";
import { language, languages, t } from "../kit/words.js";

/** What a language's own speakers call it. */
function ownName(code) {
  const name = new Intl.DisplayNames(code, { type: "language" }).of(code);
  return name[0].toLocaleUpperCase(code) + name.slice(1);
}

export function languageField() {
  const onchange = ({ target }) => {
    remember("language", target.value);
    location.reload();
  };
  const options = languages.map((code) => [code, ownName(code)]);
  return field(t("language"), select(options, language, { onchange }));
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
