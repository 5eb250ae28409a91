// Three dials. Each shows the producer's reading until it is touched, and can be handed back.

import { button } from "../kit/controls.js";
import { fill, h, uniqueId, whenChanged } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { reporting } from "../kit/notices.js";
import { t } from "../kit/words.js";

const NAMES = ["debate", "personality", "challenge"];
const TOP = 4;

export function dials(session) {
  return h(
    ".dials",
    NAMES.map((name) => dial(name, session)),
  );
}

function dial(name, session) {
  const slider = h("input", {
    id: uniqueId(),
    type: "range",
    min: 0,
    max: TOP,
    disabled: !session.isOwner,
    title: t(`dial.${name}.about`),
    onchange: () => set(slider.valueAsNumber),
    // A tap on the thumb changes nothing, but it is still a touch.
    onclick: () => reading().auto && !unanswered && set(slider.valueAsNumber),
  });
  const mode = h("div");
  const advice = h("div");
  const element = h(
    ".dial",
    { role: "group", "aria-label": t(`dial.${name}`) },
    h(".heading", h("label.row", { for: slider.id }, icon(name), t(`dial.${name}`)), mode),
    slider,
    h(".heading.hint", h("span", t(`dial.${name}.low`)), h("span", t(`dial.${name}.high`))),
    advice,
  );
  const reading = () => session.room.dials[name];
  let unanswered = 0;
  let lastChange = Promise.resolve();

  // Changes go one after another, and the thumb is left alone until the last has been answered.
  function set(level) {
    unanswered++;
    slider.focus({ preventScroll: true });
    const change = reporting(async () => {
      try {
        await session.change({ [name]: level });
      } catch (error) {
        slider.value = reading().level;
        throw error;
      } finally {
        unanswered--;
      }
    });
    lastChange = lastChange.then(change);
  }

  const draw = whenChanged(({ level, auto, suggestion }) => {
    if (unanswered < 2) slider.value = level;
    slider.ariaValueText = t(auto ? "dial.value.auto" : "dial.value", { level, top: TOP });
    element.dataset.auto = auto;
    const release = button(t("dial.release"), () => set("auto"), { kind: "quiet" });
    if (auto) fill(mode, h("span.badge", t("dial.auto")));
    else fill(mode, session.isOwner && release);
    const direction = suggestion > level ? "dial.higher" : "dial.lower";
    fill(
      advice,
      suggestion !== null &&
        session.isOwner &&
        button(t(direction, { level: suggestion }), () => set(suggestion), { kind: "suggestion" }),
    );
  });
  session.watch(() => draw(reading()));
  return element;
}
