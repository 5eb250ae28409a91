// Where a person writes. What they type is kept until the server has it.

import { api } from "../api.js";
import { iconButton, problem } from "../kit/controls.js";
import { fill, h } from "../kit/dom.js";
import { isSendKey, onKey } from "../kit/keys.js";
import { recall, remember } from "../kit/memory.js";
import { listed, t } from "../kit/words.js";
import { unsentKey } from "./actions.js";
import { Mentions } from "./mentions.js";

const TYPING_EVERY_MS = 2000;

export class Composer {
  #ui;
  #box;
  #mentions;
  #trouble = h("div");
  #typing = h("p.typing.hint.clipped");
  #sendButton = iconButton("send", t("send"), () => this.#submit(), { "data-main": true });
  #stopButton;
  #typedAt = -Infinity;
  #wasCutOff = false;

  constructor(ui) {
    this.#ui = ui;
    const { session, uploads, signal } = ui;
    this.#box = h("textarea", {
      rows: 1,
      value: recall(unsentKey(session.room.id)),
      placeholder: t("composer.placeholder"),
      "aria-label": t("composer"),
      "data-first": true,
      oninput: () => {
        this.#changed();
        this.#reportTyping();
      },
    });
    this.#mentions = new Mentions(this.#box, session, () => this.#changed());
    this.#stopButton = iconButton("stop", t("stop"), () => this.#stop(), { "data-main": true });
    onKey(this.#box, (event) => this.#press(event));
    this.element = h(
      ".composer",
      this.#mentions.element,
      this.#trouble,
      h(
        ".writing",
        uploads.element,
        h(".line", uploads.button, this.#box, this.#stopButton, this.#sendButton),
      ),
      this.#typing,
    );
    session.watch(() => this.#draw());

    // The box has no width until it is on the page, and its height depends on that.
    const widths = new ResizeObserver(() => requestAnimationFrame(() => this.#fit()));
    widths.observe(this.#typing);
    signal.addEventListener("abort", () => widths.disconnect());
  }

  focus() {
    this.#box.focus();
  }

  beginMention() {
    this.#append("@");
    this.#mentions.update();
  }

  mention(name) {
    this.#append(`@${name} `);
  }

  async send(text) {
    fill(this.#trouble);
    const sending = this.#ui.session.say(text);
    this.#ui.transcript.toEnd();
    try {
      await sending;
    } catch (error) {
      this.#box.value = [text, this.#box.value].filter(Boolean).join("\n");
      fill(this.#trouble, problem(t("not_sent", { cause: error.message })));
      this.#wasCutOff = error.status === 0;
    }
    this.#changed();
  }

  /** The server has been heard from. */
  reached() {
    if (this.#wasCutOff) fill(this.#trouble);
    this.#wasCutOff = false;
  }

  #submit() {
    const text = this.#box.value.trim();
    if (!text) return;
    this.#box.value = "";
    this.#typedAt = -Infinity;
    this.#mentions.update();
    this.#fit();
    this.focus();
    this.send(text);
  }

  async #stop() {
    // The button is about to go. On a phone, though, the focus would raise the keyboard.
    if (matchMedia("(hover: hover)").matches) this.focus();
    await this.#ui.session.stop();
  }

  #press(event) {
    const { session, transcript } = this.#ui;
    if (this.#mentions.press(event)) event.preventDefault();
    else if (isSendKey(event)) {
      event.preventDefault();
      this.#submit();
    } else if (event.key === "ArrowUp" && !this.#box.value && session.room.editable) {
      event.preventDefault();
      transcript.edit(session.room.editable);
    }
  }

  #append(text) {
    this.#box.value = this.#box.value.replace(/\S$/, "$& ") + text;
    this.focus();
    this.#changed();
  }

  #changed() {
    remember(unsentKey(this.#ui.session.room.id), this.#box.value);
    this.#fit();
    this.#draw();
  }

  #fit() {
    // While the box is measured the composer holds its height, so the transcript does not jump.
    const { style } = this.#box;
    this.element.style.minHeight = `${this.element.offsetHeight}px`;
    style.height = "auto";
    style.height = `${this.#box.scrollHeight}px`;
    this.element.style.minHeight = "";
  }

  #draw() {
    const { room, live, isBusy } = this.#ui.session;
    const hasText = Boolean(this.#box.value.trim());
    this.#stopButton.hidden = !isBusy;
    this.#sendButton.hidden = isBusy && !hasText;
    this.#sendButton.disabled = !hasText;
    const names = room.people
      .filter(({ id }) => id !== room.you.id && live.typing.includes(id))
      .map(({ name }) => name);
    const count = names.length;
    this.#typing.textContent = count ? t("typing", { names: listed(names), count }) : "";
  }

  #reportTyping() {
    if (!this.#box.value || performance.now() - this.#typedAt < TYPING_EVERY_MS) return;
    this.#typedAt = performance.now();
    // If this is lost, nothing is.
    api.post(`${this.#ui.session.path}/typing`).catch(() => {});
  }
}
