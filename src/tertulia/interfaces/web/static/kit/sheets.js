// A report as the server words it: a title, a table and some sentences.

import { h } from "./dom.js";

export function sheetView({ title, header, rows, notes }, ...more) {
  const cells = (tag, texts) => h("tr", texts.map((text) => h(tag, text)));
  const table = h("table", cells("th", header), rows.map((row) => cells("td", row)));
  return h(
    "section.report",
    h("h3", { lang: "en" }, title),
    rows.length > 0 && h(".wide", { lang: "en", tabindex: 0 }, table),
    notes.map((note) => h("p.hint", { lang: "en" }, note)),
    more,
  );
}
