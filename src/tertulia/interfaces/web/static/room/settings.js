// The owner's settings for one room, and the name that anyone goes by in it.

import { api } from "../api.js";
import { checkbox, field, select } from "../kit/controls.js";
import { askForText, formDialog } from "../kit/dialogs.js";
import { h, uniqueId } from "../kit/dom.js";
import { remember } from "../kit/memory.js";
import { t } from "../kit/words.js";
import { serverSettings, webSettings } from "./tool-settings.js";

const CHOICES = {
  attendance: ["staged", "everyone"],
  writer: ["seats", "ensemble"],
  producer: ["auto", "local", "model", "learned", "rules", "off"],
};

export async function openRoomSettings(session) {
  const [models, tools] = await Promise.all([api.get("/models"), api.get("/tools")]);
  const servers = serverSettings(session.room, tools);
  const { settings } = session.room;
  const known = new Set([models.default, ...models.embedded.map(({ model }) => model)]);
  const suggestions = h(
    "datalist",
    { id: uniqueId() },
    [...known].map((value) => h("option", { value })),
  );
  const model = h("input", {
    name: "model",
    value: settings.model,
    list: suggestions.id,
    required: true,
    autocapitalize: "off",
    spellcheck: "false",
  });
  const budget = h("input", {
    name: "budget",
    type: "number",
    min: 0,
    step: "any",
    value: settings.budget,
    placeholder: t("budget.none"),
  });
  const history = h("input", {
    name: "history_tokens",
    type: "number",
    required: true,
    value: settings.history_tokens,
  });
  const brief = h("textarea", { name: "brief", rows: 3, value: settings.brief, autofocus: true });
  const choices = Object.entries(CHOICES).map(([name, values]) => {
    const options = values.map((value) => [value, t(`${name}.${value}`)]);
    return field(t(name), select(options, settings[name], { name }));
  });

  // Only what was changed is sent, so that another tab's changes are not undone.
  function submit(values) {
    const wanted = {
      ...values,
      budget: values.budget === "" ? null : Number(values.budget),
      history_tokens: Number(values.history_tokens),
      shares_brief: Boolean(values.shares_brief),
      web: Boolean(values.web),
      mcp: servers.grants() ?? settings.mcp,
    };
    const changes = Object.entries(wanted).filter(([name, value]) => value !== settings[name]);
    return session.change(Object.fromEntries(changes));
  }

  formDialog(
    { title: t("room.settings"), verb: t("save"), submit },
    field(t("brief"), brief, t("brief.hint")),
    checkbox(t("brief.share"), settings.shares_brief, "shares_brief"),
    h(
      ".columns",
      field(t("model"), model, t("room.model.hint", { model: models.default })),
      field(t("budget"), budget, t("budget.hint")),
    ),
    suggestions,
    webSettings(session.room, tools),
    servers.element,
    choices,
    field(t("history"), history, t("history.hint")),
  );
}

export function askForName(session) {
  askForText({
    title: t("your_name.change"),
    label: t("your_name"),
    value: session.room.you.name,
    async submit(name) {
      await api.put(`${session.path}/me`, { name });
      remember("name", name.trim());
    },
  });
}
