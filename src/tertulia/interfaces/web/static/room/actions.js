// What the owner can do to a room as a whole, from the list or from inside it.

import { api, download, url } from "../api.js";
import { chooseFiles } from "../kit/controls.js";
import { askForText, confirmLoss } from "../kit/dialogs.js";
import { remember } from "../kit/memory.js";
import { reporting, showNotices } from "../kit/notices.js";
import { t } from "../kit/words.js";
import { navigate } from "../router.js";

export function unsentKey(roomId) {
  return `unsent.${roomId}`;
}

export function chooseImport() {
  chooseFiles(
    reporting(async ([file]) => {
      const { id, notes } = await api.post(url`/imports?name=${file.name}`, file);
      showNotices({ notices: notes });
      navigate(url`/rooms/${id}`);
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

  const erase = () =>
    confirmLoss({
      title: t("delete.title", room),
      text: t("room.delete"),
      verb: t("delete"),
      async submit() {
        await api.delete(path);
        remember(unsentKey(room.id), "");
        if (`${location.pathname}/`.startsWith(`${path}/`)) navigate("/", { replace: true });
        else await sidebar.refresh();
      },
    });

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
