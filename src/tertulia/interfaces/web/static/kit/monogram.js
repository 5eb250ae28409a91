// A persona is a coloured disc, and a person an outlined square.

import { h } from "./dom.js";

const COLOURS = 10;
const graphemes = new Intl.Segmenter();

function initial(name) {
  // 老周 and 阿坤 are known by their second character.
  const known = name.replace(/^(?:(?:Dr|Mr|Mrs|Ms|Prof)\.? +|[老小阿])(?=\p{L})/u, "");
  const [first] = graphemes.segment(known.replace(/^[\p{P}\p{Sm}\s]+/u, "") || known);
  return first?.segment.toUpperCase() ?? "";
}

/** The attribute that gives an element, and all within it, the colour of a seat. */
export function voice(seat) {
  return { "data-voice": seat >= 0 ? seat % COLOURS : "none" };
}

// Name -> the address of a picture, for the room that is open.
export const avatars = new Map();

export function personaMark(name, seat) {
  const src = avatars.get(name);
  const picture = src && h("img", { src, alt: "", onerror: () => picture.remove() });
  const looks = { "aria-hidden": true, "data-initial": initial(name), ...voice(seat) };
  return h("span.monogram", looks, picture);
}

export function personMark(name) {
  return h("span.monogram.person", { "aria-hidden": true, "data-initial": initial(name) });
}
