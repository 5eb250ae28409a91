// The server's errors and notices, which arrive in English, in the page's language.
//
// A message is cut into sentences, and each is matched against the English of the catalogue's
// `server.*` entries. One that matches none stays as it is. The result is plain text.

import { serverEnglish, t } from "./words.js";

// A sentence ends at a full stop, or at the colon after a field's name, but not inside a name in
// quotes or a provider's own words. The bounds keep the search linear in the length of the text.
const QUOTE_OR_END = /\(".{0,250}?"\)(?=\.)|“[^“”]{0,200}”|(?<end>(?<=\.|”:) )/g;

// These placeholders hold a `server.part.*` entry. Without one, the sentence does not match.
const ALWAYS_A_PART = ["cause", "other", "what"];
// These hold a part or a name. Any other placeholder is copied as it is.
const SOMETIMES_A_PART = ["server", "address"];

// The entry with the most fixed text is tried first, as it is the most exact.
const entries = Object.entries(serverEnglish)
  .map(([key, english]) => ({
    key,
    fixed: english.split(/\{\w+\}/),
    names: [...english.matchAll(/\{(\w+)\}/g)].map(([, name]) => name),
  }))
  .sort((one, other) => other.fixed.join("").length - one.fixed.join("").length);
const parts = entries.filter(({ key }) => key.startsWith("server.part."));
const sentences = entries.filter((entry) => !parts.includes(entry));

export function translated(message) {
  const said = cut(message).map((sentence) => firstMatch(sentences, sentence) ?? sentence);
  // Chinese and Japanese put no space after their own stops.
  return said.map((each, at) => (at && !/[。：]$/.test(said[at - 1]) ? ` ${each}` : each)).join("");
}

function cut(message) {
  const ends = [...message.matchAll(QUOTE_OR_END)].filter(({ groups }) => groups.end);
  const starts = [0, ...ends.map(({ index }) => index + 1)];
  return starts.map((start, at) => message.slice(start, ends[at]?.index));
}

function firstMatch(candidates, text) {
  for (const { key, fixed, names } of candidates) {
    const values = between(fixed, text)?.map((value, at) => filling(names[at], value));
    if (values?.every(Boolean)) {
      return t(key, Object.fromEntries(names.map((name, at) => [name, values[at]])));
    }
  }
  return null;
}

function filling(name, value) {
  if (ALWAYS_A_PART.includes(name)) return firstMatch(parts, value);
  return (SOMETIMES_A_PART.includes(name) && firstMatch(parts, value)) || value;
}

/** What `text` has between the fixed pieces, or null if it does not fit. It never backtracks. */
function between([first, ...rest], text) {
  if (!rest.length) return text === first ? [] : null;
  if (!text.startsWith(first) || !text.endsWith(rest.at(-1))) return null;
  const values = [];
  let from = first.length;
  for (const [at, piece] of rest.entries()) {
    const to = at === rest.length - 1 ? text.length - piece.length : text.indexOf(piece, from);
    if (to <= from) return null;
    values.push(text.slice(from, to));
    from = to + piece.length;
  }
  return values;
}
