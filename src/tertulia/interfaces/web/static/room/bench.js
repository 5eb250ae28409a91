// Every persona, always in sight: who has the floor and who is resting. One tap calls on any.

import { button } from "../kit/controls.js";
import { h, refill, whenChanged } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { personaMark, voice } from "../kit/monogram.js";
import { t } from "../kit/words.js";

export function seatState(persona, live) {
  const draft = live.drafts.find(({ author }) => author === persona.id);
  if (draft) return draft.text ? "speaking" : "thinking";
  if (live.conferring.includes(persona.id)) return "thinking";
  if (live.next.includes(persona.id)) return "next";
  if (persona.presence !== "active") return persona.presence;
  return persona.benched ? "benched" : "active";
}

export function bench(ui) {
  const { session } = ui;
  const element = h(".bench", { role: "group", "aria-label": t("bench") });
  const draw = whenChanged((personas, states) =>
    refill(
      element,
      personas.map((persona, seat) => chip(persona, seat, states[seat], ui)),
    ),
  );
  session.watch(() => {
    const { personas } = session.room;
    draw(
      personas,
      personas.map((persona) => seatState(persona, session.live)),
    );
  });
  return element;
}

function chip(persona, seat, state, { session, transcript, composer }) {
  const call = async () => {
    // With nothing said yet there is nothing to answer, so the tap addresses them instead.
    if (!session.items.length) return composer.mention(persona.name);
    await session.turn("call", [persona.id]);
    transcript.toEnd();
  };
  const element = button(persona.name, call, {
    kind: "chip",
    "aria-label": t("call_on", persona),
    "aria-description": t(`seat.${state}`),
    title: `${t("call_on", persona)} · ${t(`seat.${state}`)}\n${persona.card}`,
    "data-state": state,
    "data-key": persona.id,
    ...voice(seat),
  });
  element.prepend(state === "muted" ? icon("muted") : personaMark(persona.name, seat));
  return element;
}
