// The document that grows beside a meeting's talk.

import { download } from "../api.js";
import { button } from "../kit/controls.js";
import { h, refill, whenChanged } from "../kit/dom.js";
import { t } from "../kit/words.js";
import { askToExtend, resume } from "./convening.js";
import { plot } from "./plot.js";

const PAUSED = ["stopped", "budget", "failed"];

export function minutesView(ui) {
  const element = h(".view.stack.minutes");
  const draw = whenChanged((meeting) =>
    refill(
      element,
      standing(meeting, ui.session),
      plot(meeting),
      meeting.sections.map((each) => section(each, meeting, ui)),
      ui.session.isOwner && h(".buttons", ["md", "html"].map((each) => exportAs(each, ui))),
    ),
  );
  ui.session.watch(() => draw(ui.session.room.meeting));
  return { element };
}

/** What the owner can do next: pause it, resume it or extend it. */
export function meetingControl(session) {
  const { ended } = session.room.meeting;
  const look = { kind: "plain.small", "data-key": "control" };
  if (!ended) return button(t("meeting.pause"), () => session.stop(), look);
  if (PAUSED.includes(ended)) return button(t("meeting.resume"), () => resume(session), look);
  return button(t("meeting.extend"), () => askToExtend(session), look);
}

function standing({ phase, ended, turns, turn_limit: limit }, session) {
  return h(
    ".row",
    h(
      ".grow",
      h("strong", ended ? t(`ended.${ended}`) : t(`phase.${phase ?? "diverge"}`)),
      h("p.hint", t("meeting.progress", { turns: turns.length, limit })),
    ),
    session.isOwner && meetingControl(session),
  );
}

function section({ key, title, entries }, meeting, ui) {
  const rows = entries.map(({ label, text, notes, turns }) =>
    h(
      "li",
      h("p", h("span.label", label), h("bdi", text)),
      notes.map((note) => h("p.note", h("strong", note.heading), " ", h("bdi", note.text))),
      h(
        ".turns",
        turns.map((turn) => turnLink(turn, meeting.turns[turn - 1].id, label, ui)),
      ),
    ),
  );
  return h(
    "section",
    { "data-section": key },
    h("h2", title),
    rows.length ? h("ul", rows) : h("p.hint", t("meeting.undecided")),
  );
}

function turnLink(turn, message, label, { transcript, pane }) {
  const reveal = () => {
    pane.retreat();
    return transcript.reveal(message);
  };
  const look = { kind: "quiet.small", "data-key": `${label}-${turn}` };
  return message && button(t("meeting.turn", { turn }), reveal, look);
}

function exportAs(format, { session }) {
  const save = () => download(`${session.path}/export?format=${format}`);
  return button(t(`export.${format}`), save, { kind: "plain.small", "data-key": format });
}
