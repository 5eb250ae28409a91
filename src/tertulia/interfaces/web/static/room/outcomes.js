// How a turn ended. No ending is a blank, and the latest one offers a way forward.

import { button } from "../kit/controls.js";
import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { translated } from "../kit/server-words.js";
import { t } from "../kit/words.js";
import { meetingControl } from "../meeting/minutes.js";
import { askForKey } from "../pages/model-chooser.js";
import { openRoomSettings } from "./settings.js";

const ENDINGS = { answered, held, failed, stopped };

export function outcome(item, standing, ui) {
  const element = ENDINGS[item.status](item, standing, ui);
  element.dataset.outcome = item.status;
  return element;
}

export function outcomeText({ status, aside, why }) {
  return t(aside ? "outcome.aside" : `outcome.${status}`, { why: translated(why) });
}

function offer(label, glyph, action, attributes) {
  return button(label, action, { kind: "quiet", glyph, ...attributes });
}

/** In a narrow column it shrinks to its icon. */
function minorOffer(label, glyph, action) {
  return offer(label, glyph, action, { kind: "quiet.minor", "aria-label": label, title: label });
}

function answered(item, { isLatest, rating }, { session, pane }) {
  const helped = offer(t("helped"), "heart", () => session.rate(item, "helped"), {
    "aria-pressed": rating === "helped",
    "data-key": "helped",
  });
  if (!isLatest) return h(".buttons.afterwards", { hidden: !rating }, helped);
  if (session.room.last_council) return h(".buttons.afterwards", helped);
  if (session.room.meeting) {
    const budget = session.room.meeting.ended === "budget" && settingsButton(session);
    return h(".buttons.afterwards", helped, session.isOwner && meetingControl(session), budget);
  }
  return h(
    ".buttons.afterwards",
    helped,
    session.room.personas.length > 1 &&
      offer(t("continue"), "onward", () => session.turn("continue")),
    session.isOwner && [
      minorOffer(t("regenerate"), "retry", () => session.turn("regenerate")),
      minorOffer(t("why"), "backstage", () => pane.showBackstage(null)),
    ],
  );
}

function marker(glyph, item, offers) {
  const text = h("p", icon(glyph), h("span", outcomeText(item)));
  return h(".marker", text, offers && h(".buttons", offers));
}

function held(item, { isLatest }, { session, composer }) {
  if (session.room.meeting) return marker("pause", item, isLatest && retryButton(session));
  const small = { kind: "plain.small" };
  const offers = isLatest && [
    button(t(item.aside ? "ask_anyway" : "retry"), () => session.turn("retry"), small),
    button(t("ask_someone"), () => composer.beginMention(), small),
  ];
  return marker("pause", item, offers);
}

function retryButton(session) {
  if (session.room.meeting) return session.isOwner && meetingControl(session);
  return button(t("retry"), () => session.turn("retry"), { kind: "plain.small", glyph: "retry" });
}

function settingsButton(session) {
  const open = () => openRoomSettings(session);
  return session.isOwner && button(t("room.settings"), open, { kind: "plain.small" });
}

function keyButton(outcome, session) {
  const before = session.items.filter(({ id }) => id < outcome.id);
  const { fault, model } = before.findLast(({ kind }) => ["failure", "outcome"].includes(kind)) ?? {};
  const open = () => askForKey(model, () => session.turn("retry"));
  return fault === "bad_key" && model && button(t("key.enter"), open, { kind: "plain.small" });
}

function stopped(item, { isLatest }, { session }) {
  return marker("stop", item, isLatest && retryButton(session));
}

function failed(item, { isLatest }, { session }) {
  return h(
    ".failure",
    { "data-latest": isLatest },
    icon("alert"),
    h("p", outcomeText(item)),
    isLatest && h(".buttons", retryButton(session), keyButton(item, session), settingsButton(session)),
  );
}
