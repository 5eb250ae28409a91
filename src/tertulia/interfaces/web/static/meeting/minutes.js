// The document that grows beside a meeting's talk.

import { api, download } from "../api.js";
import { button, problem } from "../kit/controls.js";
import { fill, h, refill, whenChanged } from "../kit/dom.js";
import { reporting } from "../kit/notices.js";
import { prose } from "../kit/prose.js";
import { t } from "../kit/words.js";
import { askToExtend, resume } from "./convening.js";
import { plot } from "./plot.js";

const PAUSED = ["stopped", "budget", "failed"];
const RAN_OUT = ["turn_limit", "budget"];

export function minutesView(ui) {
  const element = h(".view.stack.minutes");
  const [top, written, ledger] = [h("div"), h("article.written"), h(".stack.ledger")];
  fill(element, top, written, ledger);
  const draw = whenChanged((meeting) => {
    const { ended, report, outdated } = meeting;
    refill(top, standing(meeting, ui.session));
    refill(
      ledger,
      RAN_OUT.includes(ended) && h("p.callout", t(`minutes.ran_out.${ended}`)),
      outdated && h("p.callout", t("minutes.outdated")),
      report && h("h2.appendix", t("minutes.appendix")),
      plot(meeting),
      meeting.sections.map((each) => section(each, meeting, ui)),
      ui.session.isOwner && h(".buttons", ["md", "html"].map((each) => exportAs(each, ui))),
    );
  });
  let asked = 0;
  const drawWritten = whenChanged(async (report) => {
    const mine = ++asked;
    written.hidden = !report;
    if (!report) return;
    const content = await api.get(`${ui.session.path}/artifacts/${report.join("/")}`).then(
      ({ html }) => prose(html),
      (error) => problem(error.message),
    );
    if (mine === asked) fill(written, content);
  });
  ui.session.watch(() => {
    draw(ui.session.room.meeting);
    drawWritten(ui.session.room.meeting.report);
  });
  return { element };
}

/** Has each link to a turn, anywhere in `element`, open that turn. */
export function followTurnLinks(element, ui) {
  element.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#turn-']");
    if (!link) return;
    event.preventDefault();
    const message = ui.session.room.meeting?.turns[Number(link.hash.split("-")[1]) - 1]?.id;
    if (message) reporting(reveal)(message, ui);
  });
}

function reveal(message, { transcript, pane }) {
  pane.retreat();
  return transcript.reveal(message);
}

/** What the owner can do next: pause it, resume it or extend it. */
export function meetingControl(session) {
  const { ended } = session.room.meeting;
  const look = { kind: "plain.small", "data-key": "control" };
  if (!ended) return button(t("meeting.pause"), () => session.stop(), look);
  if (PAUSED.includes(ended)) return button(t("meeting.resume"), () => resume(session), look);
  return button(t("meeting.extend"), () => askToExtend(session), look);
}

function standing({ phase, ended, turns_used: turns, turn_limit: limit }, session) {
  return h(
    ".row",
    h(
      ".grow",
      h("strong", ended ? t(`ended.${ended}`) : t(`phase.${phase ?? "diverge"}`)),
      h("p.hint", t("meeting.progress", { turns, limit })),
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

function turnLink(turn, message, label, ui) {
  const look = { kind: "quiet.small", "data-key": `${label}-${turn}` };
  return message && button(t("meeting.turn", { turn }), () => reveal(message, ui), look);
}

function exportAs(format, { session }) {
  const save = () => download(`${session.path}/export?format=${format}`);
  return button(t(`export.${format}`), save, { kind: "plain.small", "data-key": format });
}
