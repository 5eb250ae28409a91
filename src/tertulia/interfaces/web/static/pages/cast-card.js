// How a cast is summed up wherever one is chosen.

import { h } from "../kit/dom.js";
import { personaMark } from "../kit/monogram.js";
import { hasWording, listed, t } from "../kit/words.js";

const FACES_SHOWN = 6;

export function castTitle({ name }) {
  return hasWording(`cast:${name}`) ? t(`cast:${name}`) : name;
}

export function castSummary(cast) {
  const shown = cast.personas.slice(0, FACES_SHOWN);
  const about = hasWording(`cast.about:${cast.name}`)
    ? t(`cast.about:${cast.name}`)
    : listed(shown.map(({ name }) => name));
  return [
    h("strong", castTitle(cast)),
    h("span.hint", about),
    h(
      "span.faces",
      shown.map(({ name }, seat) => personaMark(name, seat)),
      h("span.hint", t("cast.voices", { count: cast.personas.length })),
    ),
  ];
}
