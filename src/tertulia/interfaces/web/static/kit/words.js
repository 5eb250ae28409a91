// The page's own words, and numbers and times in the reader's language.

import en from "../words/en.js";
import zh from "../words/zh.js";
import { recall } from "./memory.js";

const TABLES = { en, zh };
const wanted = recall("language") ?? navigator.language.slice(0, 2);

export const language = wanted in TABLES ? wanted : "en";
export const locale = navigator.language.startsWith(language)
  ? navigator.language
  : { en: "en", zh: "zh-CN" }[language];

/** A table may hold `[one, other]`, which `values.count` chooses between. */
export function t(key, values = {}) {
  const entry = TABLES[language][key];
  if (entry === undefined) throw new Error(`There is no wording for "${key}".`);
  const wording = Array.isArray(entry) ? entry[values.count === 1 ? 0 : 1] : entry;
  return wording.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(locale));
}

export function hasWording(key) {
  return Object.hasOwn(TABLES[language], key);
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
