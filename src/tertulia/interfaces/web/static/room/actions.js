// What the owner can do to a room as a whole, from the list or from inside it.

import { api, download, url } from "../api.js";
import { chooseFiles, field } from "../kit/controls.js";
import { askForText, confirmLoss, formDialog } from "../kit/dialogs.js";
import { h } from "../kit/dom.js";
import { remember } from "../kit/memory.js";
import { reporting, showNotices } from "../kit/notices.js";
import { t } from "../kit/words.js";
import { navigate } from "../router.js";

export function unsentKey(roomId) {
  return `unsent.${roomId}`;
}

async function importFile(file, conversation = "") {
  const path = url`/imports?name=${file.name}&conversation=${conversation}`;
  const { id, notes } = await api.post(path, file);
  showNotices({ notices: notes });
  navigate(url`/rooms/${id}`);
}

export function chooseImport() {
  chooseFiles(
    reporting(async ([file]) => {
      try {
        await importFile(file);
      } catch (error) {
        // An export with many conversations is refused with a numbered list of them.
        const [question, ...listed] = error.message.split("\n");
        if (!listed[0]?.startsWith("1. ")) throw error;
        const input = h("input", { required: true, autofocus: true, autocomplete: "off" });
        formDialog(
          { title: t("import"), verb: t("import"), submit: () => importFile(file, input.value) },
          field(question, input),
          ...listed.map((line) => h("div", line)),
        );
      }
    }),
  );
}

export function roomActions(room, sidebar) {
  const path = url`/rooms/${room.id}`;

  const rename = () =>
    askForText({
      title: t("rename"),
      label: t("room.name"),
      value: room.name,
      async submit(name) {
        await api.patch(path, { name });
        await sidebar.refresh();
      },
    });

  async function erase() {
    const labs = await api.get("/labs");
    const lab = labs.find(({ experiments }) => experiments.some((each) => each.room === room.id));
    confirmLoss({
      title: t("delete.title", room),
      text: [lab && t("room.delete.lab", lab.sheet), t("room.delete")].filter(Boolean).join(" "),
      verb: t("delete"),
      async submit() {
        await api.delete(path);
        remember(unsentKey(room.id), "");
        if (`${location.pathname}/`.startsWith(`${path}/`)) navigate("/", { replace: true });
        else await sidebar.refresh();
      },
    });
  }

  const exportAs = (format) => ({
    label: t(`export.${format}`),
    glyph: "download",
    action: () => download(`${path}/export?format=${format}`),
  });

  return [
    { label: t("rename"), glyph: "edit", action: rename },
    { label: t("review"), glyph: "eye", action: () => navigate(`${path}/review`) },
    exportAs("md"),
    exportAs("html"),
    exportAs("jsonl"),
    { label: t("export.archive"), glyph: "download", action: () => download(`${path}/export?format=archive`) },
    { label: t("delete"), glyph: "trash", action: erase, danger: true },
  ];
}
