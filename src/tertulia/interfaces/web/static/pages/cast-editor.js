// Edits a cast, with each persona's public and private sides set apart.

import { api, url } from "../api.js";
import { button, checkbox, field, form, iconButton, submitButton } from "../kit/controls.js";
import { confirmLoss } from "../kit/dialogs.js";
import { fill, h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { personaMark, voice } from "../kit/monogram.js";
import { toast } from "../kit/notices.js";
import { t } from "../kit/words.js";
import { guardUnsaved, navigate } from "../router.js";
import { castTitle } from "./cast-card.js";
import { page, title } from "./frame.js";

export function blankCast() {
  return { style: "advice", examples: [], personas: [blankPersona()] };
}

function blankPersona() {
  return { name: "", card: "", aliases: [], profile: "", positions: [], red_lines: [] };
}

export async function castEditorPage({ sidebar }, name) {
  const [cast, casts] = await Promise.all([api.get(url`/casts/${name}`), api.get("/casts")]);
  const listing = casts.find((other) => other.name === name);
  return castEditor(sidebar, cast, listing);
}

/** `listing` is the cast's entry in the list of casts. A new cast has none. */
export function castEditor(sidebar, cast, listing) {
  const ownName = listing && !listing.built_in ? listing.name : null;
  const suggested = listing?.built_in ? t("cast.copy_name", listing) : ownName;
  const name = h("input", { value: suggested, required: true });
  const fiction = checkbox(t("cast.fiction"), cast.style === "fiction");
  const examples = linesBox(cast.examples);
  const list = h(".stack");
  const sheets = new Set();
  let seats = 0;

  function add(persona) {
    const sheet = personaSheet(persona, seats++, () => {
      sheets.delete(sheet);
      sheet.element.remove();
      adder.focus();
    });
    sheets.add(sheet);
    return list.appendChild(sheet.element);
  }

  const read = () => ({
    style: fiction.control.checked ? "fiction" : "advice",
    examples: lines(examples),
    personas: [...sheets].map((sheet) => sheet.read()),
  });

  async function save() {
    const wanted = name.value.trim();
    await api.put(url`/casts/${wanted}?new=${wanted !== ownName}`, read());
    leave(url`/casts/${wanted}`);
    toast(t("cast.saved"));
  }

  const adder = button(t("cast.add"), () => add(blankPersona()).querySelector("input").focus(), {
    glyph: "plus",
  });
  cast.personas.forEach(add);
  // A draft that a model wrote is unsaved work from the start.
  const state = () => JSON.stringify([name.value, read()]);
  const saved = listing || !cast.personas[0]?.name ? state() : null;
  guardUnsaved(() => state() !== saved);

  return page(
    sidebar,
    title(
      listing ? castTitle(listing) : t("casts.new"),
      t(listing?.built_in ? "cast.built_in" : "cast.lede"),
    ),
    form(
      save,
      field(t("cast.name"), name, ownName && t("cast.name.hint")),
      fiction,
      list,
      h(".buttons", adder),
      field(t("cast.examples"), examples, t("cast.examples.hint")),
      h(
        ".buttons.save-bar",
        submitButton(t(listing?.built_in ? "cast.save_copy" : "save")),
        listing && h("a.button.plain", { href: url`/?cast=${listing.name}` }, t("cast.use")),
        ownName && button(t("delete"), () => askToDelete(ownName), { kind: "quiet" }),
      ),
    ),
  );
}

function leave(path) {
  guardUnsaved(() => false);
  navigate(path);
}

function askToDelete(name) {
  confirmLoss({
    title: t("delete.title", { name }),
    text: t("cast.delete"),
    verb: t("delete"),
    async submit() {
      await api.delete(url`/casts/${name}`);
      leave("/casts");
    },
  });
}

function linesBox(values) {
  return h("textarea", { rows: 2, value: values.join("\n") });
}

function lines(box, separator = "\n") {
  return box.value
    .split(separator)
    .map((line) => line.trim())
    .filter(Boolean);
}

function side(kind, glyph, ...fields) {
  const heading = h("h3.row", icon(glyph), t(`cast.${kind}`));
  return h(`.side.stack.${kind}`, h("div", heading, h("p.hint", t(`cast.${kind}.hint`))), fields);
}

function personaSheet(persona, seat, onremove) {
  const name = h("input", { value: persona.name, required: true, oninput: retitle });
  const card = h("textarea", { rows: 2, value: persona.card, required: true });
  const aliases = h("input", { value: persona.aliases.join(", ") });
  const profile = h("textarea", { rows: 4, value: persona.profile });
  const positions = linesBox(persona.positions);
  const redLines = linesBox(persona.red_lines);
  const model = h("input", { value: persona.model, placeholder: t("persona.model.none") });
  const ceiling = h("input", { type: "number", min: 1, value: persona.ceiling });
  const greeting = h("textarea", { rows: 2, value: persona.greeting });
  const tools = h("input", { value: (persona.tools ?? []).join(", "), placeholder: "calculator" });
  const heading = h(".row");

  function retitle() {
    const shown = name.value.trim() || t("persona.unnamed");
    fill(
      heading,
      personaMark(name.value, seat),
      h("h2.grow.clipped", shown),
      iconButton("trash", t("remove", { name: shown }), onremove),
    );
  }

  retitle();
  const sides = h(
    ".sides",
    side(
      "public",
      "eye",
      field(t("persona.name"), name),
      field(t("persona.card"), card, t("persona.card.hint")),
      field(t("persona.aliases"), aliases, t("persona.aliases.hint")),
      field(t("persona.greeting"), greeting),
    ),
    side(
      "private",
      "lock",
      field(t("persona.profile"), profile),
      field(t("persona.positions"), positions),
      field(t("persona.red_lines"), redLines),
      h(
        "details",
        // A persona's own model is sent the conversation, so it is never out of sight.
        { open: Boolean(persona.model || persona.ceiling || tools.value) },
        h("summary.hint", t("persona.more")),
        field(t("model"), model, t("persona.model.hint")),
        field(t("persona.ceiling"), ceiling),
        field(t("persona.tools"), tools),
      ),
    ),
  );
  return {
    element: h("section.card.persona-sheet", voice(seat), heading, sides),
    read: () => ({
      ...persona,
      greeting: greeting.value.trim(),
      name: name.value.trim(),
      card: card.value.trim(),
      aliases: lines(aliases, /[,，、]/),
      profile: profile.value.trim(),
      positions: lines(positions),
      red_lines: lines(redLines),
      model: model.value.trim() || null,
      ceiling: ceiling.value ? Number(ceiling.value) : null,
      tools: lines(tools, /[,，、]/),
    }),
  };
}
