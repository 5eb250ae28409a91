// How each thing that was said or done looks in the transcript.

import { api, url } from "../api.js";
import { button, form, iconButton, submitButton } from "../kit/controls.js";
import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { isSendKey, onKey } from "../kit/keys.js";
import { menuButton } from "../kit/menu.js";
import { personaMark, personMark, voice } from "../kit/monogram.js";
import { copy } from "../kit/notices.js";
import { prose } from "../kit/prose.js";
import { translated } from "../kit/server-words.js";
import { moment, t } from "../kit/words.js";
import { navigate } from "../router.js";
import { askForOwnModel } from "./models.js";

// The producer takes these words as an order, in the room's language and not the page's.
const GO_ON = { en: "go on", zh: "继续" };

/** The frame of a persona's words, whether they are finished or still coming. */
export function personaBubble(name, seat, aside, ...content) {
  return h(
    "article.message.persona",
    voice(seat),
    personaMark(name, seat),
    h(".byline", h("span.name.clipped", name), aside),
    h(".bubble", content),
  );
}

export function message(item, standing, ui) {
  if (standing.isEditing) return editor(item, ui);
  const aside = [
    standing.move && h("span.hint", t(`move.${standing.move}`)),
    h("time.hint", moment(item.time)),
    tools(item, standing, ui),
  ];
  if (item.role === "persona") {
    const more = standing.mayGoOn && !standing.move && goOn(item, ui);
    return personaBubble(item.name, standing.seat, aside, prose(item.html), more);
  }
  const isOwn = item.author === ui.session.room.you.id;
  return h(
    `article.message.${isOwn ? "own" : "other"}`,
    !isOwn && personMark(item.name),
    h(".byline", h("span.name.clipped", item.name), aside),
    h(".bubble", prose(item.html)),
  );
}

export function unsentMessage({ text }) {
  return h(
    "article.message.own.unsent",
    h(".byline", h("span.hint", t("sending"))),
    h(".bubble", h(".prose", { dir: "auto" }, text)),
  );
}

export function isGoOn({ text }) {
  return text.startsWith("@") && Object.values(GO_ON).some((words) => text.endsWith(` ${words}`));
}

function goOn(item, { session, composer }) {
  const words = GO_ON[session.room.language] ?? GO_ON.en;
  return button(t("go_on"), () => composer.send(`@${item.name} ${words}`), {
    kind: "quiet.go-on",
    title: t("go_on.hint"),
  });
}

function tools(item, { rating, isEditable }, ui) {
  const { session, transcript } = ui;
  const thumb = (value, glyph) =>
    iconButton(glyph, t(`rate.${value}`), () => session.rate(item, value), {
      "aria-pressed": rating === value,
      "data-key": value,
    });
  return h(
    ".tools",
    item.role === "persona" && [thumb("up", "thumbUp"), thumb("down", "thumbDown")],
    isEditable && iconButton("edit", t("edit"), () => transcript.edit(item.id)),
    iconButton("copy", t("copy"), () => copy(item.text), { "data-key": "copy" }),
    session.isOwner && menuButton(t("more"), () => ownerActions(item, ui), { "data-key": "more" }),
  );
}

function ownerActions(item, { session, pane }) {
  const ending = session.items.find(({ kind, id }) => kind === "outcome" && id > item.id);
  const branch = async () => {
    const room = await api.post(`${session.path}/branches`, { through: item.id });
    navigate(url`/rooms/${room.id}`);
  };
  return [
    { label: t("branch"), glyph: "branch", action: branch },
    ending && { label: t("why"), glyph: "backstage", action: () => pane.showBackstage(ending.id) },
  ];
}

function editor(item, { session, transcript }) {
  const box = h("textarea", { value: item.text, rows: 3, "aria-label": t("edit.label") });
  const cancel = () => transcript.edit(null);
  const element = form(
    async () => {
      await session.edit(item, box.value);
      transcript.edit(null);
    },
    box,
    h(".buttons", button(t("cancel"), cancel), submitButton(t("edit.send"))),
  );
  onKey(box, (event) => {
    if (event.key === "Escape") cancel();
    if (!isSendKey(event)) return;
    event.preventDefault();
    element.requestSubmit();
  });
  return h(".editor", element);
}

/** Open while the answer is awaited, and then a line that can be opened again. */
export function note(item, { seat, isAwaited }) {
  return h(
    "details.note",
    { open: isAwaited && !item.is_draft, ...voice(seat) },
    h(
      "summary",
      personaMark(item.name, seat),
      h("span.name", t(item.is_draft ? "note.draft" : "note.by", item)),
      h("span.start.clipped", { dir: "auto" }, prose(item.html).textContent),
    ),
    prose(item.html),
  );
}

export function earlier(item) {
  return h(
    "details.earlier-answer",
    h("summary.hint", t("earlier_answer")),
    prose(item.html),
    h(".buttons", button(t("copy"), () => copy(item.text), { kind: "plain.small", glyph: "copy" })),
  );
}

export function pass(item, { seat }) {
  return h("p.pass", voice(seat), personaMark(item.name, seat), t("passed", item));
}

export function notice({ text, urgent }) {
  return h("p.notice", { "data-urgent": urgent }, icon("alert"), translated(text));
}

export function seatFailure(item, { isLatest, seat }, { session }) {
  const again = () => session.turn("call", [item.author]);
  // When the whole turn failed, its own marker offers the retry.
  const isAlone = session.items.findLast(({ kind }) => kind === "outcome")?.status === "answered";
  const persona = session.room.personas[seat];
  const mend = () =>
    askForOwnModel(session.room.personas[seat], session, isAlone ? again : () => session.turn("retry"));
  const offers = [
    isAlone && persona && button(t("ask_again", item), again, { kind: "plain.small", glyph: "retry" }),
    persona?.model && button(t("own_model"), mend, { kind: "plain.small" }),
  ];
  return h(
    ".failure",
    { "data-latest": isLatest },
    icon("alert"),
    h("p", h("strong", t("seat_failed", item)), " ", translated(item.text)),
    isLatest && offers.some(Boolean) && h(".buttons", offers),
  );
}

export function artifactCard(item, { seat }, { pane }) {
  return h(
    "button.artifact-card",
    { type: "button", onclick: () => pane.showArtifact(item.number, item.version), ...voice(seat) },
    icon("document"),
    h("span.grow", h("strong", { dir: "auto" }, item.title), h("span.hint", t("artifact.version", item))),
  );
}
