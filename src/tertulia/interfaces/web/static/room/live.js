// The turn as it happens: who is thinking, the words so far, and slow work.

import { fill, h, whenChanged } from "../kit/dom.js";
import { progressView } from "../kit/progress.js";
import { setProse } from "../kit/prose.js";
import { listed, t } from "../kit/words.js";
import { personaBubble } from "./items.js";
import { lookupLine } from "./lookups.js";

export function dots() {
  return h("span.dots", h("i"), h("i"), h("i"));
}

export function liveView(session) {
  const bubbles = h(".items");
  const status = h(".waiting");
  let bodies = [];

  const drawBubbles = whenChanged((speakers) => {
    bodies = speakers.map(() => {
      const body = h(".prose");
      return { body, show: whenChanged((html) => setProse(body, html)) };
    });
    const frames = speakers.map(({ name, seat, state, lookups }, index) => {
      const content = state === "thinking" ? dots() : bodies[index].body;
      const doing = state === "thinking" && lookups.length ? "looking" : state;
      const frame = personaBubble(name, seat, h("span.hint", t(`seat.${doing}`)), content);
      frame.dataset.live = state;
      return [frame, lookups.map((each) => h("p.lookup.row", lookupLine(each)))];
    });
    fill(bubbles, frames);
  });

  const drawStatus = whenChanged((phase, progress, names) => {
    const words = () => t(`live.${phase}`, { names: listed(names), count: names.length });
    if (progress) fill(status, progressView(progress));
    else fill(status, phase && h("p.row", { "data-live": phase }, dots(), words()));
  });

  function draw() {
    const { phase, drafts, progress, conferring } = session.live;
    drawBubbles(
      drafts.map(({ author, name, text, lookups }) => ({
        name,
        lookups,
        seat: session.seat(author),
        state: text ? "speaking" : "thinking",
      })),
    );
    drafts.forEach(({ html }, index) => bodies[index].show(html));
    const names = session.room.personas
      .filter(({ id }) => conferring.includes(id))
      .map(({ name }) => name);
    const waiting = phase === "gathering" ? phase : names.length ? "conferring" : "thinking";
    drawStatus(session.isBusy && !drafts.length && waiting, progress, names);
  }

  return { element: h(".items", bubbles, status), draw };
}
