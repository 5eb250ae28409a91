// Each agent's capability by version, and the experiments behind it.

import { api, url } from "../api.js";
import { h } from "../kit/dom.js";
import { sheetView } from "../kit/sheets.js";
import { t } from "../kit/words.js";
import { page, title } from "../pages/frame.js";

const [WIDTH, HEIGHT, MARGIN] = [640, 240, 32];

export async function labPage({ sidebar }) {
  const labs = await api.get("/labs");
  return page(
    sidebar,
    title(t("lab"), t("lab.lede")),
    labs.map(labView),
    !labs.length && h("p.hint", t("lab.none"), " ", h("code", "tertulia lab init my-agent")),
  );
}

function labView({ sheet, versions, experiments }) {
  const cycles = experiments.map(({ sheet: own, candidate, room }) =>
    sheetView(
      own,
      candidate && h("pre.diff", { tabindex: 0 }, versions[candidate].diff),
      room && h("p", h("a.button.plain.small", { href: councilOf(room) }, t("lab.council"))),
    ),
  );
  const isScored = versions.some(({ hidden }) => hidden);
  return h(
    ".stack",
    h("h2", sheet.title),
    isScored && plot(versions, experiments),
    sheetView({ ...sheet, title: t("lab.versions") }),
    cycles.reverse(),
  );
}

function councilOf(room) {
  return url`/rooms/${room}/councils/1`;
}

function plot(versions, experiments) {
  const x = (number) => MARGIN + ((number + 0.5) * (WIDTH - MARGIN)) / versions.length;
  const y = (score) => HEIGHT - MARGIN - (score / 100) * (HEIGHT - 1.6 * MARGIN);
  const place = ({ number, hidden }) => [x(number), y(hidden.capability)];
  const scored = versions.filter(({ hidden }) => hidden);
  const grid = [0, 25, 50, 75, 100].flatMap((score) => [
    shape("line", { class: "rule", x1: MARGIN, x2: WIDTH, y1: y(score), y2: y(score) }),
    shape("text", { x: MARGIN / 2, y: y(score) + 4 }, score),
  ]);
  const links = scored
    .filter(({ parent }) => versions[parent]?.hidden)
    .map((each) => shape("polyline", { points: `${place(versions[each.parent])} ${place(each)}` }));
  const points = scored.flatMap((version) => {
    const { outcome = "kept", room } = experiments[version.experiment - 1] ?? {};
    const [cx, cy] = place(version);
    const label = `${t("lab.version", version)}: ${version.hidden.capability}`;
    const dot = shape("circle", { class: outcome, cx, cy, r: 7 }, shape("title", {}, label));
    return [
      room ? shape("a", { href: councilOf(room), "aria-label": label }, dot) : dot,
      shape("text", { x: cx, y: cy - 12 }, Math.round(version.hidden.capability)),
      shape("text", { x: cx, y: HEIGHT - 10 }, version.number),
    ];
  });
  return h(
    "figure.capability",
    h("figcaption", t("lab.plot")),
    shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}` }, ...grid, ...links, ...points),
    h("p.hint", t("lab.legend")),
  );
}

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
