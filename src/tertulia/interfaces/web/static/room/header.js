// The room's name, its cost, who is here, and the menu.

import { askCouncil } from "../council/convening.js";
import { button, iconButton } from "../kit/controls.js";
import { openDialog } from "../kit/dialogs.js";
import { fill, h, whenChanged } from "../kit/dom.js";
import { menuButton } from "../kit/menu.js";
import { personMark } from "../kit/monogram.js";
import { listed, t } from "../kit/words.js";
import { askToConvene } from "../meeting/convening.js";
import { preferences } from "../pages/preferences.js";
import { roomActions } from "./actions.js";
import { spent } from "./cost.js";
import { openInvites, showOwnLink } from "./invites.js";
import { askForBetterModel } from "./models.js";
import { askForName, openRoomSettings } from "./settings.js";

const FACES_SHOWN = 4;

export function header(ui) {
  const { session, sidebar, pane } = ui;
  const name = h("h1.clipped", { dir: "auto" });
  const detail = h("p.hint.clipped");
  const better = button(t("model.better"), () => askForBetterModel(session), { kind: "better" });
  const company = h(".faces.company", { role: "img" });
  const toggle = iconButton("dials", t("pane"), () => pane.toggle());
  pane.controlWith(toggle);

  const drawName = whenChanged((text) => {
    name.textContent = text;
    document.title = `${text} · Tertulia`;
    sidebar?.refresh();
  });
  const drawCompany = whenChanged((names) => {
    company.hidden = names.length < 2;
    company.ariaLabel = company.title = t("people.here", { names: listed(names) });
    fill(company, names.slice(0, FACES_SHOWN).map(personMark));
  });
  session.watch((arrived) => {
    const { room, live } = session;
    drawName(room.name);
    drawCompany(room.people.filter(({ id }) => live.present.includes(id)).map((one) => one.name));
    const models = new Set(room.personas.map(({ model }) => model ?? room.settings?.model));
    better.hidden = !room.settings?.small;
    detail.textContent = session.isOwner
      ? `${spent(room.spending, room.settings.budget)} · ${[...models].join(", ")}`
      : t("guest_as", room.you);
    if (arrived.some(({ kind }) => kind === "outcome")) sidebar?.refresh();
  });

  return h(
    ".bar.room-bar",
    sidebar ? sidebar.opener() : h("img", { src: "/static/mark.svg", alt: "Tertulia" }),
    h(".grow", name, h(".speaking", detail, better)),
    company,
    session.isOwner &&
      button(t("invite"), () => openInvites(session), {
        kind: "quiet.minor",
        glyph: "invite",
        "aria-label": t("invite"),
      }),
    toggle,
    menuButton(t("room.menu"), () => menu(ui)),
  );
}

function menu({ session, sidebar }) {
  const yourName = {
    label: t("your_name.change"),
    glyph: "cast",
    action: () => askForName(session),
  };
  if (!session.isOwner) {
    const action = () => openDialog(t("preferences"), preferences);
    const link = () => showOwnLink(session, session.room.you);
    return [yourName, { label: t("own_link"), glyph: "invite", action: link }, { label: t("preferences"), glyph: "settings", action }];
  }
  const meet = { label: t("meeting.hold"), glyph: "debate", action: () => askToConvene(session) };
  return [
    { label: t("room.settings"), glyph: "settings", action: () => openRoomSettings(session) },
    yourName,
    ...(session.room.meeting ? [] : [meet]),
    { label: t("council.ask"), glyph: "debate", action: () => askCouncil(session) },
    ...roomActions(session.room, sidebar),
  ];
}
