// What is remembered of the owner, under the name that they use in rooms.

import { api, url } from "../api.js";
import { button, field, form, select, submitButton } from "../kit/controls.js";
import { confirmLoss } from "../kit/dialogs.js";
import { fill, h } from "../kit/dom.js";
import { recall } from "../kit/memory.js";
import { reporting, toast } from "../kit/notices.js";
import { t } from "../kit/words.js";

const WORDS = {
  length: ["short", "usual", "long"],
  voices: ["few", "usual", "many"],
  challenge: ["gentle", "usual", "tough"],
};

export async function memoryEditor() {
  const editor = h("div");

  async function draw(name) {
    const path = url`/memory?name=${name}`;
    const memory = await api.get(path);
    const save = async ({ facts, ...preferences }) => {
      const lines = facts.split("\n").filter((line) => line.trim());
      await api.patch(path, { facts: lines, ...preferences });
      toast(t("memory.saved"));
    };
    const erase = () =>
      confirmLoss({
        title: t("memory.erase"),
        text: t("memory.erase.text"),
        verb: t("delete"),
        submit: () => api.delete(path).then(() => draw(name)),
      });
    const preference = ([lever, words]) => {
      const options = words.map((word) => [word, t(`memory.${word}`)]);
      return field(t(`memory.${lever}`), select(options, memory.preferences[lever], { name: lever }));
    };
    const onchange = reporting(({ target }) => draw(target.value.trim()));
    const facts = h("textarea", { name: "facts", rows: 4, value: memory.facts.join("\n") });
    fill(
      editor,
      form(
        save,
        field(t("memory.whose"), h("input", { value: memory.name, onchange }), t("memory.hint")),
        h(".columns", Object.entries(WORDS).map(preference)),
        field(t("memory.facts"), facts, t("memory.facts.hint")),
        memory.examples.length > 0 &&
          h(
            "details",
            h("summary", t("memory.examples")),
            memory.examples.map((text) => h("p.hint", text)),
          ),
        h(".buttons", button(t("memory.erase"), erase), submitButton(t("memory.save"))),
      ),
    );
  }

  await draw(recall("name") ?? "");
  return editor;
}
