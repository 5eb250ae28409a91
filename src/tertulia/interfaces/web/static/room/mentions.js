// The list of names that opens on "@".

import { fill, h, setAttribute, uniqueId } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { arrowStep } from "../kit/keys.js";
import { personaMark, personMark } from "../kit/monogram.js";
import { t } from "../kit/words.js";

// Not the "@" of an address. Chinese needs no space before it, and may use the wide form.
const MENTION = /(?<![A-Za-z0-9._-])[@＠]([^@＠\n]{0,40})$/;

function plain(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

export class Mentions {
  element = h("ul.picker", {
    id: uniqueId(),
    role: "listbox",
    "aria-label": t("mention"),
    hidden: true,
    // The box keeps the focus.
    onmousedown: (event) => event.preventDefault(),
  });
  #box;
  #session;
  #oninsert;
  #matches = [];
  #active = 0;
  #start = 0;

  constructor(box, session, oninsert) {
    this.#box = box;
    this.#session = session;
    this.#oninsert = oninsert;
    box.setAttribute("aria-autocomplete", "list");
    box.setAttribute("aria-controls", this.element.id);
    box.addEventListener("input", () => this.update());
    box.addEventListener("click", () => this.update());
    box.addEventListener("blur", () => this.#show([]));
  }

  update() {
    const typed = this.#box.value.slice(0, this.#box.selectionStart).match(MENTION);
    if (!typed) return this.#show([]);
    this.#start = typed.index;
    const query = plain(typed[1]);
    const fits = (name) =>
      ` ${plain(name)}`.includes(/^\p{sc=Han}/u.test(query) ? query : ` ${query}`);
    this.#show(this.#candidates().filter(({ name, aliases }) => [name, ...aliases].some(fits)));
  }

  /** Takes a key if the list is open and has a use for it. */
  press(event) {
    if (!this.#matches.length) return false;
    const next = arrowStep(event, this.#active, this.#matches.length);
    if (next !== null) this.#activate(next);
    else if (event.key === "Enter" || event.key === "Tab") this.#insert(this.#active);
    else if (event.key === "Escape") this.#show([]);
    else {
      if (/^(Arrow|Home|End)/.test(event.key)) this.#show([]);
      return false;
    }
    return true;
  }

  #candidates() {
    const { personas, people, you } = this.#session.room;
    const everyone = h("span.monogram.person", icon("cast"));
    return [
      ...personas.map((persona, seat) => ({ ...persona, mark: personaMark(persona.name, seat) })),
      { name: "all", aliases: [], card: t("mention.all"), mark: everyone },
      ...people
        .filter(({ id }) => id !== you.id)
        .map(({ name }) => ({
          name,
          aliases: [],
          card: t("mention.person"),
          mark: personMark(name),
        })),
    ];
  }

  #show(matches) {
    this.#matches = matches;
    const options = matches.map(({ name, card, mark }, index) =>
      h(
        "li",
        {
          id: uniqueId(),
          role: "option",
          onclick: () => this.#insert(index),
          onmousemove: () => this.#activate(index),
        },
        mark,
        h("strong.clipped", name),
        h("span.hint.clipped.grow", card),
      ),
    );
    fill(this.element, options).hidden = !options.length;
    this.#activate(0);
  }

  #activate(index) {
    this.#active = index;
    const options = [...this.element.children];
    options.forEach((option, at) => setAttribute(option, "aria-selected", at === index));
    setAttribute(this.#box, "aria-activedescendant", options[index]?.id);
    options[index]?.scrollIntoView({ block: "nearest" });
  }

  #insert(index) {
    const text = `@${this.#matches[index].name} `;
    this.#box.setRangeText(text, this.#start, this.#box.selectionStart, "end");
    this.#show([]);
    this.#oninsert();
  }
}
