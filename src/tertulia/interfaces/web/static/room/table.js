// The dials, and everyone at the table.

import { api, url } from "../api.js";
import { field, iconButton } from "../kit/controls.js";
import { formDialog } from "../kit/dialogs.js";
import { fill, h, refill, whenChanged } from "../kit/dom.js";
import { menuButton } from "../kit/menu.js";
import { personaMark, personMark, voice } from "../kit/monogram.js";
import { t } from "../kit/words.js";
import { castTitle } from "../pages/cast-card.js";
import { dials } from "./dials.js";
import { showOwnLink } from "./invites.js";
import { askForOwnModel } from "./models.js";

export function tableView(ui) {
  const { session } = ui;

  const seats = h("ul.seats");
  const people = h("ul.seats.people");

  const drawSeats = whenChanged((personas) => {
    refill(
      seats,
      personas.map((persona, seat) => personaRow(persona, seat, ui)),
    );
  });
  const drawPeople = whenChanged((everyone, present, you) => {
    fill(
      people,
      everyone.map((person) => personRow(person, present.includes(person.id), you, session)),
    );
  });
  const brief = h("div");
  const drawBrief = whenChanged((text) =>
    fill(brief, text && section(t("brief.shared"), null, h("p.shared-brief", { dir: "auto" }, text))),
  );
  session.watch(() => {
    const { room, live } = session;
    drawBrief(room.shared_brief);
    drawSeats(room.personas);
    drawPeople(room.people, live.present, room.you.id);
  });

  const add = iconButton("plus", t("persona.add"), () => askWhoJoins(session));
  const element = h(
    ".view.stack",
    !session.room.meeting && section(t("dials"), null, dials(session)),
    section(t("voices"), session.isOwner && add, seats),
    section(t("people"), null, people),
    brief,
  );
  return { element };
}

function section(heading, action, content) {
  return h("section", h(".heading", h("h2.eyebrow", heading), action), content);
}

function personaRow(persona, seat, ui) {
  const { session } = ui;
  const path = session.path + url`/personas/${persona.id}`;
  const become = (presence) => () => api.patch(path, { presence });
  const isMuted = persona.presence === "muted";
  const isQuiet = persona.presence === "quiet";
  const mute = iconButton(
    isMuted ? "muted" : "sound",
    t(isMuted ? "unmute" : "mute", persona),
    become(isMuted ? "active" : "muted"),
    { "data-key": `mute-${persona.id}` },
  );
  const attach = () => {
    ui.uploads.choose(persona.id);
    ui.pane.retreat();
  };
  const actions = () => [
    {
      label: t(isQuiet ? "persona.active" : "persona.quiet"),
      glyph: isQuiet ? "sound" : "pause",
      action: become(isQuiet ? "active" : "quiet"),
    },
    { label: t("attach.for", persona), glyph: "lock", action: attach },
    { label: t("own_model"), glyph: "settings", action: () => askForOwnModel(persona, session) },
    { label: t("persona.leave"), glyph: "close", action: () => api.delete(path), danger: true },
  ];
  return h(
    "li",
    voice(seat),
    personaMark(persona.name, seat),
    h(
      ".row",
      h("strong.clipped", persona.name),
      (isMuted || isQuiet) && h("span.badge", t(`seat.${persona.presence}`)),
    ),
    session.isOwner &&
      h(".tools", mute, menuButton(t("more_for", persona), actions, { "data-key": persona.id })),
    h("p.hint", persona.card, persona.model && [" · ", h("code", persona.model)]),
  );
}

function personRow({ id, name, guest }, isPresent, you, session) {
  const role = id === you ? t("people.you") : guest && t("people.guest");
  return h(
    "li",
    personMark(name),
    h(
      ".row",
      h("strong.clipped", name),
      role && h("span.badge", role),
      guest &&
        session.isOwner &&
        iconButton("invite", t("own_link.for", { name }), () => showOwnLink(session, { id, name })),
    ),
    h("span.presence.hint", { "data-here": isPresent }, t(isPresent ? "here" : "away")),
  );
}

async function askWhoJoins(session) {
  const seated = new Set(session.room.personas.map(({ name }) => name));
  const offers = [];
  const groups = (await api.get("/casts")).map((cast) => {
    const options = cast.personas
      .filter(({ name }) => !seated.has(name))
      .map(({ name, card }) => {
        const value = offers.push({ cast: cast.name, name }) - 1;
        return h("option", { value }, `${name} · ${card}`);
      });
    return options.length > 0 && h("optgroup", { label: castTitle(cast) }, options);
  });
  const choice = h("select", { autofocus: true, required: true }, groups);
  const submit = () => api.post(`${session.path}/personas`, offers[choice.value]);
  formDialog(
    { title: t("persona.add"), verb: t("persona.add.verb"), submit },
    field(t("persona.add.who"), choice),
  );
}
