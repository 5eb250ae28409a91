// Attachments: by button, drop or paste. Only the owner adds and removes them.

import { api, url } from "../api.js";
import { chooseFiles, iconButton, problem } from "../kit/controls.js";
import { fill, h, refill, whenChanged } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { announce, showNotices, toast } from "../kit/notices.js";
import { t } from "../kit/words.js";

export class Uploads {
  #session;
  #attached = h("ul.files", { "aria-label": t("files") });
  #underway = h("div");
  element = h(".attachments", this.#attached, this.#underway);

  constructor(session) {
    this.#session = session;
    this.button = session.isOwner && iconButton("attach", t("attach"), () => this.choose());
    const draw = whenChanged((files) => {
      refill(
        this.#attached,
        files.map((file) => this.#chip(file)),
      );
    });
    session.watch(() => draw(session.room.files));
  }

  /** With a persona's id, the files are for that persona alone. */
  choose(persona) {
    chooseFiles((files) => this.#add(files, persona), { multiple: true });
  }

  acceptDrops(zone) {
    const hasFiles = ({ dataTransfer }) => dataTransfer.types.includes("Files");
    zone.addEventListener("dragover", (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      if (this.#session.isOwner) zone.dataset.drop = t("attach.drop");
    });
    zone.addEventListener("dragleave", ({ relatedTarget }) => {
      if (!zone.contains(relatedTarget)) delete zone.dataset.drop;
    });
    zone.addEventListener("drop", (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      delete zone.dataset.drop;
      this.#add([...event.dataTransfer.files]);
    });
    zone.addEventListener("paste", ({ clipboardData }) => {
      // Office programs put a picture of the text beside the text itself.
      const isText = clipboardData.types.includes("text/plain");
      if (clipboardData.files.length && !isText) this.#add([...clipboardData.files]);
    });
  }

  #add(files, persona) {
    if (!this.#session.isOwner) return toast(t("attach.guest"), { error: true });
    for (const file of files) {
      const row = h(".row.hint", h("span.spinner"), t("attach.reading", file));
      this.#underway.append(row);
      this.#session.beforeSending(() => this.#upload(file, persona, row));
    }
  }

  /** Whether it is attached. */
  async #upload(file, persona, row) {
    const query = url`name=${file.name}` + (persona ? url`&persona=${persona}` : "");
    try {
      showNotices(await api.post(`${this.#session.path}/files?${query}`, file));
      announce(t("attach.done", file));
      row.remove();
      return true;
    } catch (error) {
      const dismiss = iconButton("close", t("dismiss"), () => row.remove());
      fill(row, problem(error.message), dismiss);
      return false;
    }
  }

  #chip({ name, persona }) {
    const { room, path, isOwner } = this.#session;
    const reader = room.personas.find(({ id }) => id === persona);
    const remove = () => api.delete(path + url`/files?name=${name}`);
    return h(
      "li",
      icon(persona ? "lock" : "document"),
      h("span.clipped", { title: name }, name),
      reader && h("span.hint", t("attach.only", reader)),
      isOwner && iconButton("close", t("remove", { name }), remove),
    );
  }
}
