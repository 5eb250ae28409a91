// Attachments (files, folders and links): by button, drop or paste. Only the owner adds and removes them.

import { api, url } from "../api.js";
import { chooseFiles, field, iconButton, problem } from "../kit/controls.js";
import { formDialog } from "../kit/dialogs.js";
import { fill, h, refill, whenChanged } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { menuButton } from "../kit/menu.js";
import { announce, toast } from "../kit/notices.js";
import { translated } from "../kit/server-words.js";
import { t } from "../kit/words.js";
import { droppedFiles, pickedFiles, sendFolder } from "./folders.js";

export class Uploads {
  #session;
  #pasted = 0;
  #attached = h("ul.files", { "aria-label": t("files") });
  #underway = h(".underway");
  element = h(".attachments", this.#attached, this.#underway);

  constructor(session) {
    this.#session = session;
    const ways = () => [
      { label: t("attach.files"), glyph: "document", action: () => this.choose() },
      { label: t("attach.folder"), glyph: "folder", action: () => this.#chooseFolder() },
      { label: t("attach.link"), glyph: "link", action: () => this.#askForLink() },
    ];
    this.button = session.isOwner && menuButton(t("attach"), ways, { glyph: "attach" });
    const draw = whenChanged((files) => {
      const chips = Map.groupBy(files, ({ group, name }) => group || name);
      refill(
        this.#attached,
        [...chips].map(([name, each]) => this.#chip(name, each)),
      );
    });
    session.watch(() => draw(session.room.files));
  }

  /** With a persona's id, the files are for that persona alone. */
  choose(persona) {
    const add = (files) => files.forEach((file) => this.#addFile(file, persona));
    chooseFiles(add, { multiple: true });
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
      for (const item of event.dataTransfer.items) {
        const entry = item.webkitGetAsEntry();
        if (entry?.isDirectory) this.#addFolder(entry.name, () => droppedFiles(entry));
        else if (item.kind === "file") this.#addFile(item.getAsFile());
      }
    });
    zone.addEventListener("paste", ({ clipboardData }) => {
      // Office programs put a picture of the text beside the text itself.
      const isText = clipboardData.types.includes("text/plain");
      for (const file of isText ? [] : clipboardData.files) this.#addFile(this.#named(file));
    });
  }

  /** A browser calls every pasted picture image.png, so each would replace the last. */
  #named(file) {
    if (!/^image\.\w+$/.test(file.name)) return file;
    let name;
    do name = file.name.replace(".", `-${++this.#pasted}.`);
    while (this.#session.room.files.some((each) => each.name === name));
    return new File([file], name);
  }

  #chooseFolder() {
    const add = (files) => {
      const name = files[0]?.webkitRelativePath.split("/")[0];
      if (name) this.#addFolder(name, () => pickedFiles(files));
    };
    chooseFiles(add, { webkitdirectory: true });
  }

  #askForLink() {
    const input = h("input", { name: "url", type: "url", required: true, autofocus: true });
    const submit = (link) => this.#add(link.url, (path) => api.post(`${path}/links`, link));
    formDialog(
      { title: t("attach.link"), verb: t("attach"), submit },
      field(t("attach.address"), input, t("attach.address.hint")),
    );
  }

  #addFile(file, persona) {
    const query = url`name=${file.name}` + (persona ? url`&persona=${persona}` : "");
    this.#add(file.name, (path) => api.post(`${path}/files?${query}`, file));
  }

  #addFolder(name, list) {
    this.#add(name, async (path) => sendFolder(path, name, await list()));
  }

  #add(name, send) {
    if (!this.#session.isOwner) return toast(t("attach.guest"), { error: true });
    const row = h(".row.hint", h("span.spinner"), t("attach.reading", { name }));
    this.#underway.append(row);
    this.#session.beforeSending(() => this.#upload(name, send, row));
  }

  /** Whether it is attached. Its warnings, or its failure, stay until they are dismissed. */
  async #upload(name, send, row) {
    const dismiss = iconButton("close", t("dismiss"), () => row.remove());
    try {
      const notices = (await send(this.#session.path)).notices.map(translated).join("\n");
      announce(`${t("attach.done", { name })} ${notices}`.trim());
      if (notices) fill(row, h("p.notice.grow", icon("alert"), notices), dismiss);
      else row.remove();
      return true;
    } catch (error) {
      fill(row, problem(error.message), dismiss);
      return false;
    }
  }

  /** One file, or all that a folder brought. */
  #chip(name, files) {
    const { room, path, isOwner } = this.#session;
    const [{ persona, kind, group, rows }] = files;
    const reader = room.personas.find(({ id }) => id === persona);
    const remove = () => api.delete(path + url`/files?name=${name}`);
    const glyph = group ? "folder" : kind === "text" ? "document" : kind;
    return h(
      "li",
      icon(persona ? "lock" : glyph),
      h("span.clipped", { title: name }, name),
      group && h("span.hint", t("attach.count", { count: files.length })),
      !group && rows !== null && h("span.hint", t("attach.rows", { count: rows })),
      reader && h("span.hint", t("attach.only", reader)),
      isOwner && iconButton("close", t("remove", { name }), remove),
    );
  }
}
