// The page's own words, and numbers and times in the reader's language.

import { recall } from "./memory.js";

// A page that the server has filled in keeps the language that it came in.
const wanted =
  document.querySelector("main[lang]")?.lang || recall("language") || navigator.language;
const catalogue = await (await fetch(`/words/${encodeURIComponent(wanted)}`)).json();

export const { language, languages, server_english: serverEnglish } = catalogue;
export const locale = `${navigator.language}-`.startsWith(`${language}-`)
  ? navigator.language
  : language;

/** `values.count` chooses between an entry's plural forms. */
export function t(key, values = {}) {
  if (!hasWording(key)) throw new Error(`There is no wording for "${key}".`);
  const entry = catalogue.words[key];
  // Plural rules repeat with every hundred after the first.
  const count = values.count < 100 ? values.count : 100 + (values.count % 100);
  const wording = entry.forms ? entry.forms[entry.by_count[count]] : entry;
  return wording.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(locale));
}

export function hasWording(key) {
  return Object.hasOwn(catalogue.words, key);
}

const list = new Intl.ListFormat(locale);
const clock = new Intl.DateTimeFormat(locale, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(locale, { month: "short", day: "numeric" });

export function listed(names) {
  return list.format(names);
}

/** The time of day if it is today, or else the date. */
export function moment(seconds) {
  const date = new Date(seconds * 1000);
  return (date.toDateString() === new Date().toDateString() ? clock : calendar).format(date);
}

export function dollars(amount) {
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

export function bytes(count) {
  return count >= 1e9 ? `${(count / 1e9).toFixed(1)} GB` : `${Math.round(count / 1e6)} MB`;
}
