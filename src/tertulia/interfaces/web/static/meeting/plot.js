// Running counts of new ideas and of amendments. A healthy meeting keeps the two lines close.

import { h } from "../kit/dom.js";
import { t } from "../kit/words.js";

const SVG = "http://www.w3.org/2000/svg";
const [WIDTH, HEIGHT, MARGIN] = [300, 56, 3];
const MOVES = ["proposal", "amendment"];

export function plot({ turns, turn_limit: limit }) {
  const counts = MOVES.map((move) => running(turns, move));
  const top = Math.max(1, ...counts.map((each) => each.at(-1)));
  const chart = document.createElementNS(SVG, "svg");
  chart.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  chart.setAttribute("aria-hidden", "true");
  counts.forEach((each, index) => {
    const points = each.map((count, turn) => [
      MARGIN + (turn / Math.max(limit, turns.length)) * (WIDTH - 2 * MARGIN),
      HEIGHT - MARGIN - (count / top) * (HEIGHT - 2 * MARGIN),
    ]);
    const line = chart.appendChild(document.createElementNS(SVG, "polyline"));
    line.setAttribute("points", points.join(" "));
    line.dataset.move = MOVES[index];
  });
  const keys = MOVES.map((move, index) =>
    h("span", { "data-move": move }, t(`plot.${move}`, { count: counts[index].at(-1) })),
  );
  return h("figure.plot", chart, h("figcaption.hint", keys));
}

function running(turns, wanted) {
  let count = 0;
  return [0, ...turns.map(({ move, refusal }) => (count += move === wanted && !refusal))];
}
