// Changing the model that speaks, for a room or for one persona.

import { api, url } from "../api.js";
import { field } from "../kit/controls.js";
import { formDialog, openDialog } from "../kit/dialogs.js";
import { h } from "../kit/dom.js";
import { reporting } from "../kit/notices.js";
import { t } from "../kit/words.js";
import { modelChoices, modelChooser } from "../pages/model-chooser.js";

export function modelInput(persona, session) {
  return h("input", {
    value: persona.model,
    placeholder: session.room.settings.model,
    "aria-label": t("council.model", persona),
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
}

export function askForOwnModel(persona, session, onsaved) {
  const input = modelInput(persona, session);
  async function submit() {
    await api.patch(session.path + url`/personas/${persona.id}`, { model: input.value });
    await onsaved?.();
  }
  formDialog(
    { title: t("own_model"), verb: t("save"), submit },
    field(t("council.model", persona), input, t("own_model.hint")),
  );
  input.select();
}

/** What is chosen speaks in this room, and in new ones. */
export async function askForBetterModel(session) {
  const models = await modelChoices();
  const closed = new AbortController();
  const dialog = openDialog(t("model.better"), (close) => {
    const onchosen = reporting(async (model) => {
      await session.change({ model });
      close();
    });
    return h(".stack", h("p.hint", t("model.small")), modelChooser(models, closed.signal, onchosen));
  });
  dialog.addEventListener("close", () => closed.abort());
}
